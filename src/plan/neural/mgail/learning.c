/* Learning (Section 3.3). Each update trains the discriminator, and then the context, the
 * transition model and the policy together. */
#include "plan/neural/mgail/mgail.h"

#include "nn/choice.h"
#include "nn/shape.h"
#include "plan/neural/mgail/actor_critic.h"
#include "plan/neural/mgail/discriminator.h"
#include "plan/neural/mgail/hindsight.h"
#include "plan/neural/mgail/rollout.h"
#include "plan/neural/training.h"

typedef struct {
    int batch;
    int least_updates, most_updates;
    float rate;
    /* More makes contexts that describe the two ends; less lets them serve only the plan. */
    float bound_weight;
} Hyperparameters;

/* A batch of pictures costs far more, and the videos that people have are few. */
static const Hyperparameters ON_FEATURES = {48, 2000, 8000, 0.006F, 0.001F};
static const Hyperparameters ON_PIXELS = {16, 800, 800, 0.004F, 0.005F};
enum { UPDATES_PER_STEP = 160 };
enum { PLAYED = 16 };         /* windows of a batch that the two policies also play out */
enum { CLONING_DIVISOR = 8 }; /* behaviour cloning gets the updates over this */
static const float DISCRIMINATOR_RATE = 0.005F;
/* Without noise on both sides' states, the discriminator tells them apart by their fine detail, and
 * says nothing about the steps. */
static const float INSTANCE_NOISE = 1.5F;

enum { SEQUENCE, DISTANCE, REBUILDING, DIVERGENCE, DISCRIMINATION, REWARD };

typedef struct {
    const Demonstrations *shown;
    float sequence_weight, distance_weight, reward_weight, discriminator_weight;
    const Hyperparameters *usual;
    Mgail *mgail;
    Batcher *batcher;
    PictureCache pictures;
    Matrix states; /* the expert's, a row for each observation */
    Behaviour behaviour;
    Parameters *discriminator_parameters;
    Discriminator discriminator;
    Learner generating, discriminating;
} Trainer;

/* What one update knows of its batch. The nodes are on the generator's tape. */
typedef struct {
    Batch batch;
    BatchSteps steps;
    Node *expert_states, *contexts;
    Retracing retracing;
    float done, *figures;
} Update;

static Node *expert_states(const Trainer *trainer, Tape *tape, const Batch *batch) {
    int rows[BATCH_MOST * (LIMIT_HORIZON + 1)], count = (batch->horizon + 1) * batch->size;
    for (int i = 0; i < count; i++)
        rows[i] = window_state(batch_window(batch, i % batch->size), i / batch->size);
    return nn_picked(tape, tape_constant(tape, trainer->states), rows, count);
}

/* Samples the contexts, and returns Equation 2 as a loss. */
static Node *infer_contexts(Trainer *trainer, Tape *tape, Node *seen, Update *update) {
    const Mgail *mgail = trainer->mgail;
    const Batch *batch = &update->batch;
    Node *ends = mgail->vae.pixels
                     ? picture_cache_ends(&trainer->pictures, mgail->pictures, tape, batch)
                     : batch_ends(batch, tape, seen);
    Gaussian posterior = context_infer(tape, &mgail->vae, ends, &trainer->batcher->random);
    update->contexts = gaussian_sample(
        tape, posterior, batcher_noise(trainer->batcher, tape, batch->size, CONTEXT_SIZE));
    ContextBound bound = context_bound(tape, &mgail->vae, ends, posterior, update->contexts);
    update->figures[REBUILDING] = loss_value(bound.error);
    update->figures[DIVERGENCE] = loss_value(bound.divergence) * CONTEXT_SIZE;
    return bound.loss;
}

/* The losses that need no discriminator: the paper's "w/o dis". */
static Node *supervised_loss(Trainer *trainer, Tape *tape, Update *update) {
    const Mgail *mgail = trainer->mgail;
    Node *seen = batcher_observations(trainer->batcher, tape, &update->batch);
    Node *bound = infer_contexts(trainer, tape, seen, update);
    Node *estimates = linear_apply(tape, mgail->estimator, seen);
    update->retracing =
        rollout_retrace(mgail, tape, trainer->batcher, &update->batch, update->contexts,
                        update->steps.one_hot, nn_detach(tape, estimates));

    Node *sequence = nn_cross_entropy(
        tape, policy_scores(tape, &mgail->policy, update->retracing.states), update->steps.index);
    Gaussian predicted = update->retracing.predicted;
    Node *distance = mgail->exterior
                         ? gaussian_surprise(tape, predicted, update->expert_states)
                         : nn_squared_error(tape, predicted.mean, update->expert_states);
    update->figures[SEQUENCE] = loss_value(sequence);
    update->figures[DISTANCE] = loss_value(distance);

    Node *loss = nn_squared_error(tape, estimates, update->expert_states);
    loss = nn_add_scaled(tape, loss, trainer->sequence_weight, sequence);
    loss = nn_add_scaled(tape, loss, trainer->distance_weight, distance);
    return nn_add_scaled(tape, loss, trainer->usual->bound_weight, bound);
}

/* Of a batch's rows, those of the windows that are played out. */
static Node *played_rows(Tape *tape, const Update *update, Node *all) {
    int rows[PLAYED * LIMIT_HORIZON], count = PLAYED * update->batch.horizon;
    for (int i = 0; i < count; i++)
        rows[i] = i / PLAYED * update->batch.size + i % PLAYED;
    return nn_picked(tape, all, rows, count);
}

/* States as the discriminator is shown them. */
static Node *blurred(Trainer *trainer, Tape *tape, Node *states) {
    int rows = states ? states->value.rows : 0;
    return nn_add_scaled(tape, states, INSTANCE_NOISE,
                         batcher_noise(trainer->batcher, tape, rows, STATE_SIZE));
}

/* Equation 5: the expert's moves against those that the policy made in the transition model. */
static bool train_discriminator(Trainer *trainer, const Update *update, const Trajectories *played,
                                GError **error) {
    Tape *tape = trainer->discriminating.tape;
    tape_reset(tape);
    Moves expert = {blurred(trainer, tape, played_rows(tape, update, update->expert_states)),
                    played_rows(tape, update, update->steps.one_hot)};
    Moves generated = {
        blurred(trainer, tape, nn_detach(tape, played->states)),
        nn_one_hot(tape, played->steps, played->states->value.rows, trainer->shown->steps)};
    Node *loss = discriminator_loss(tape, &trainer->discriminator, expert, generated);
    update->figures[DISCRIMINATION] = loss_value(loss);
    return learner_step(&trainer->discriminating, loss, update->done, error);
}

/* Equation 7, over trajectories of the behaviour policy, with log D(s, a) as the reward. */
static bool add_reward_loss(Trainer *trainer, const Update *update, Node *contexts, Node **loss,
                            GError **error) {
    /* On the discriminator's tape the generator is a constant, so exploring costs no gradients. */
    Tape *tape = trainer->generating.tape, *aside = trainer->discriminating.tape;
    Trajectories explored;
    rollout_play(trainer->mgail, &trainer->behaviour, aside, trainer->batcher, contexts,
                 update->batch.horizon, &explored);
    if (!tape_check(aside, error))
        return false;
    Node *states = nn_detach(tape, explored.states);
    Node *rewards = discriminator_rewards(tape, &trainer->discriminator, states);
    if (!tape_check(tape, error))
        return false;
    for (int i = 0; i < rewards->value.rows; i++)
        update->figures[REWARD] +=
            matrix_row(rewards->value, i)[explored.steps[i]] / (float)rewards->value.rows;
    const Policy *policy = &trainer->mgail->policy;
    Experience experience = {PLAYED, explored.steps, explored.chances, rewards->value};
    Node *intents = policy_intent(tape, policy, states);
    Node *scores = linear_apply(tape, policy->actor, intents);
    Node *later = linear_apply(tape, policy->critic, nn_detach(tape, intents));
    *loss = nn_add_scaled(tape, *loss, trainer->reward_weight,
                          actor_critic_loss(tape, scores, later, &experience));
    return true;
}

/* Runs the policy in the transition model, trains the discriminator on where it went, and adds what
 * that says to the loss. */
static bool add_adversarial_losses(Trainer *trainer, const Update *update, Node **loss,
                                   GError **error) {
    Tape *tape = trainer->generating.tape;
    Node *contexts = nn_rows(tape, nn_detach(tape, update->contexts), 0, PLAYED);
    Trajectories played;
    rollout_play(trainer->mgail, NULL, tape, trainer->batcher, contexts, update->batch.horizon,
                 &played);
    if (!tape_check(tape, error) || !train_discriminator(trainer, update, &played, error))
        return false;
    Moves moves = {blurred(trainer, tape, played.states),
                   played_rows(tape, update, update->steps.one_hot)};
    *loss = nn_add_scaled(tape, *loss, trainer->discriminator_weight,
                          discriminator_generator_loss(tape, &trainer->discriminator, moves));
    return trainer->reward_weight == 0 || add_reward_loss(trainer, update, contexts, loss, error);
}

static bool run_update(void *data, float done, float *figures, GError **error) {
    Trainer *trainer = data;
    Tape *tape = trainer->generating.tape;
    tape_reset(tape);
    Update update = {.done = done, .figures = figures};
    update.batch = batcher_draw(trainer->batcher, trainer->usual->batch);
    batch_steps(&update.batch, trainer->shown, tape, &update.steps);
    update.expert_states = expert_states(trainer, tape, &update.batch);

    Node *loss = supervised_loss(trainer, tape, &update);
    if (!tape_check(tape, error) || (trainer->discriminator_weight > 0 &&
                                     !add_adversarial_losses(trainer, &update, &loss, error)))
        return false;
    return learner_step(&trainer->generating, loss, done, error);
}

/* The expert's states are the state features along the axes that tell the steps apart. */
static bool reduce_states(const Demonstrations *shown, Matrix *states, GError **error) {
    g_autoptr(Tensors) fitted = tensors_new();
    g_auto(Matrix) features = {0};
    Projection projection;
    g_autofree Shown *labels = alloc_new(Shown, shown->states.rows, error);
    if (!labels)
        return false;
    for (int state = 0; state < shown->states.rows; state++)
        labels[state] = (Shown){demonstrations_label(shown, state), 0, 1};
    if (!projection_fit_steps(shown->states, labels, SIDES * shown->steps, STATE_SIZE, "states",
                              fitted, error) ||
        !projection_find(fitted, "states", shown->states.cols, STATE_SIZE, &projection, error) ||
        !matrix_copy(&features, shown->states, error) ||
        !matrix_alloc(states, features.rows, STATE_SIZE, error))
        return false;
    projection_apply(projection, features, *states);
    return true;
}

static bool prepare_adversaries(Trainer *trainer, int updates, json_t *curves, GError **error) {
    Parameters *parameters = trainer->discriminator_parameters = parameters_new();
    trainer->discriminator = discriminator_declare(parameters, trainer->shown->steps);
    return parameters_initialise(parameters, &trainer->batcher->random, error) &&
           learner_init(&trainer->discriminating, parameters, DISCRIMINATOR_RATE, error) &&
           behaviour_clone(&trainer->behaviour, trainer->batcher, trainer->states,
                           1 + updates / CLONING_DIVISOR, curves, error);
}

static void choose_trajectories(Batcher *batcher, double hindsight) {
    const PlannerProblem *problem = batcher->problem;
    for (int horizon = problem->shortest; horizon <= problem->longest; horizon++) {
        g_array_unref(batcher->windows[horizon]);
        batcher->windows[horizon] =
            hindsight_windows_new(problem->shown, horizon, hindsight, &batcher->random);
    }
}

static void trainer_clear(Trainer *trainer) {
    learner_clear(&trainer->generating);
    learner_clear(&trainer->discriminating);
    parameters_free(trainer->discriminator_parameters);
    behaviour_clear(&trainer->behaviour);
    matrix_clear(&trainer->states);
    picture_cache_clear(&trainer->pictures);
    batcher_free(trainer->batcher);
    network_free(trainer->mgail);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trainer, trainer_clear)

static Schedule schedule_of(Trainer *trainer, int updates) {
    bool adversarial = trainer->discriminator_weight > 0;
    return (Schedule){
        .stage = TRAINING_STAGE,
        .updates = updates,
        .curves = {[SEQUENCE] = "sequence loss",
                   [DISTANCE] = "transition loss",
                   [REBUILDING] = "context reconstruction error",
                   [DIVERGENCE] = "context KL divergence",
                   [DISCRIMINATION] = adversarial ? "discriminator loss" : NULL,
                   [REWARD] = adversarial && trainer->reward_weight > 0 ? "reward" : NULL},
        .update = run_update,
        .data = trainer,
    };
}

bool mgail_train(const NetworkKind *kind, const PlannerProblem *problem, Tensors *tensors,
                 json_t *curves, GError **error) {
    const Settings *settings = problem->settings;
    g_auto(Trainer) trainer = {
        .shown = problem->shown,
        .sequence_weight = (float)settings_real(settings, "mgail.sequence"),
        .distance_weight = (float)settings_real(settings, "mgail.distance"),
        .reward_weight = (float)settings_real(settings, "mgail.reward"),
        .discriminator_weight = (float)settings_real(settings, "mgail.discriminator"),
    };
    bool pixels = problem->shown->pictures && settings_flag(settings, "mgail.pixels");
    const Hyperparameters *usual = trainer.usual = pixels ? &ON_PIXELS : &ON_FEATURES;
    if (pixels && !picture_cache_init(&trainer.pictures, problem, tensors, error))
        return false;
    trainer.mgail = network_new(kind, problem, tensors, error);
    trainer.batcher = trainer.mgail ? batcher_new(problem, &trainer.mgail->network, error) : NULL;
    if (!trainer.batcher || !reduce_states(problem->shown, &trainer.states, error))
        return false;
    choose_trajectories(trainer.batcher, settings_real(settings, "mgail.hindsight"));
    dcgan_use_threads(&trainer.mgail->vae.dcgan, problem->job->threads);

    int updates = updates_wanted(
        problem, "mgail.updates",
        CLAMP(UPDATES_PER_STEP * problem->shown->steps, usual->least_updates, usual->most_updates));
    if (trainer.discriminator_weight > 0 && !prepare_adversaries(&trainer, updates, curves, error))
        return false;
    Parameters *parameters = trainer.mgail->network.parameters;
    Schedule schedule = schedule_of(&trainer, updates);
    return learner_init(&trainer.generating, parameters, usual->rate, error) &&
           schedule_run(&schedule, problem->job, curves, error) &&
           parameters_save(parameters, tensors, error);
}
