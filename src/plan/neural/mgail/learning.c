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

/* A batch of pictures costs far more, and the videos that people have are few. */
enum { FEATURE_BATCH = 48, FEATURE_UPDATES = 2000, PIXEL_BATCH = 16, PIXEL_UPDATES = 800 };
enum { EXPLORERS = 16 };      /* windows of a batch that the behaviour policy also plays out */
enum { CLONING_DIVISOR = 4 }; /* behaviour cloning gets the updates over this */
static const float RATE = 0.004F;
static const float DISCRIMINATOR_RATE = 0.002F;
/* Beside the sequence loss, whose weight is 1. More makes contexts that describe the pictures and
 * states that resemble the expert's; less lets both serve only the choice of steps. */
static const float BOUND_WEIGHT = 0.005F;
static const float DISTANCE_WEIGHT = 0.3F;

enum { SEQUENCE, DISTANCE, REBUILDING, DIVERGENCE, DISCRIMINATION, REWARD };

typedef struct {
    const Demonstrations *shown;
    float reward_weight, discriminator_weight, hindsight;
    Mgail *mgail;
    Batcher *batcher;
    Album album;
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
} Lesson;

static Node *expert_states(const Trainer *trainer, Tape *tape, const Batch *batch) {
    int rows[BATCH_MOST * (LIMIT_HORIZON + 1)], count = (batch->horizon + 1) * batch->size;
    for (int i = 0; i < count; i++)
        rows[i] = window_state(batch_window(batch, i % batch->size), i / batch->size);
    return nn_picked(tape, tape_constant(tape, trainer->states), rows, count);
}

/* Samples the lesson's contexts, and returns Equation 2 as a loss. */
static Node *infer_contexts(Trainer *trainer, Tape *tape, Node *seen, Lesson *lesson) {
    const Mgail *mgail = trainer->mgail;
    const Batch *batch = &lesson->batch;
    Node *ends = mgail->vae.pixels ? album_ends(&trainer->album, mgail->pictures, tape, batch)
                                   : batch_ends(batch, tape, seen);
    Gaussian posterior = context_infer(tape, &mgail->vae, ends, &trainer->batcher->random);
    lesson->contexts = gaussian_sample(
        tape, posterior, batcher_noise(trainer->batcher, tape, batch->size, CONTEXT_SIZE));
    ContextBound bound = context_bound(tape, &mgail->vae, ends, posterior, lesson->contexts);
    lesson->figures[REBUILDING] = loss_value(bound.error);
    lesson->figures[DIVERGENCE] = loss_value(bound.divergence) * CONTEXT_SIZE;
    return bound.loss;
}

/* The losses that need no discriminator: the paper's "w/o dis". */
static Node *supervised_loss(Trainer *trainer, Tape *tape, Lesson *lesson) {
    const Mgail *mgail = trainer->mgail;
    Node *seen = batcher_observations(trainer->batcher, tape, &mgail->network, &lesson->batch);
    Node *bound = infer_contexts(trainer, tape, seen, lesson);
    Node *estimates = linear_apply(tape, mgail->estimator, seen);
    lesson->retracing =
        rollout_retrace(mgail, tape, trainer->batcher, &lesson->batch, lesson->contexts,
                        lesson->steps.one_hot, nn_detach(tape, estimates));

    Node *sequence = nn_cross_entropy(
        tape, policy_scores(tape, &mgail->policy, lesson->retracing.states), lesson->steps.index);
    Gaussian predicted = lesson->retracing.predicted;
    Node *distance = mgail->exterior
                         ? gaussian_surprise(tape, predicted, lesson->expert_states)
                         : nn_squared_error(tape, predicted.mean, lesson->expert_states);
    lesson->figures[SEQUENCE] = loss_value(sequence);
    lesson->figures[DISTANCE] = loss_value(distance);

    Node *loss = nn_add(tape, sequence, nn_squared_error(tape, estimates, lesson->expert_states));
    loss = nn_add_scaled(tape, loss, DISTANCE_WEIGHT, distance);
    return nn_add_scaled(tape, loss, BOUND_WEIGHT, bound);
}

/* Equation 5, on the expert's moves and on the policy's in the explored states. */
static bool train_discriminator(Trainer *trainer, const Lesson *lesson, Node *explored,
                                Node *scores, GError **error) {
    Tape *tape = trainer->discriminating.tape;
    int count = explored->value.rows, steps[BATCH_MOST * LIMIT_HORIZON];
    Node *chances = nn_softmax(tape, nn_detach(tape, scores));
    if (!tape_check(tape, error))
        return false;
    draw_choices(chances->value, &trainer->batcher->random, steps);
    Moves generated = {explored, nn_one_hot(tape, steps, count, trainer->shown->steps)};

    int rows[BATCH_MOST * LIMIT_HORIZON];
    for (int i = 0; i < count; i++)
        rows[i] = i / EXPLORERS * lesson->batch.size + i % EXPLORERS;
    Moves expert = {nn_picked(tape, lesson->expert_states, rows, count),
                    nn_picked(tape, lesson->steps.one_hot, rows, count)};

    Node *loss = discriminator_loss(tape, &trainer->discriminator, expert, generated);
    lesson->figures[DISCRIMINATION] = loss_value(loss);
    return learner_step(&trainer->discriminating, loss, lesson->done, error);
}

/* Equation 7, with log D(s, a) as the reward. intents are the policy's in the explored states. */
static Node *reward_loss(Trainer *trainer, Tape *tape, const Lesson *lesson,
                         const Exploration *exploration, Node *intents, Node *scores) {
    int count = exploration->states->value.rows;
    Moves moves = {nn_detach(tape, exploration->states),
                   nn_one_hot(tape, exploration->steps, count, trainer->shown->steps)};
    Node *judged = discriminator_scores(tape, &trainer->discriminator, moves);
    if (!judged)
        return NULL;
    float rewards[BATCH_MOST * LIMIT_HORIZON];
    for (int i = 0; i < count; i++) {
        rewards[i] = log_sigmoid(judged->value.data[i]);
        lesson->figures[REWARD] += rewards[i] / (float)count;
    }
    Experience experience = {EXPLORERS, exploration->steps, exploration->chances, rewards};
    Node *values = linear_apply(tape, trainer->mgail->policy.critic, intents);
    return actor_critic_loss(tape, scores, values, &experience);
}

/* Trains the discriminator, and adds what it says to the loss. */
static bool add_adversarial_losses(Trainer *trainer, const Lesson *lesson, Node **loss,
                                   GError **error) {
    /* On the discriminator's tape the generator is a constant, so exploring costs no gradients. */
    Tape *tape = trainer->generating.tape, *aside = trainer->discriminating.tape;
    const Policy *policy = &trainer->mgail->policy;
    Exploration exploration;
    tape_reset(aside);
    rollout_explore(trainer->mgail, &trainer->behaviour, aside, trainer->batcher,
                    nn_rows(aside, nn_detach(aside, lesson->contexts), 0, EXPLORERS),
                    lesson->batch.horizon, &exploration);
    Node *intents = policy_intent(tape, policy, nn_detach(tape, exploration.states));
    Node *scores = linear_apply(tape, policy->actor, intents);
    if (!tape_check(tape, error) || !tape_check(aside, error) ||
        !train_discriminator(trainer, lesson, exploration.states, scores, error))
        return false;

    /* Equation 6's first term, in the form that does not saturate. */
    Moves retraced = {lesson->retracing.states, lesson->steps.one_hot};
    Node *exposed =
        nn_logistic_loss(tape, discriminator_scores(tape, &trainer->discriminator, retraced), true);
    *loss = nn_add_scaled(tape, *loss, trainer->discriminator_weight, exposed);
    if (trainer->reward_weight > 0)
        *loss = nn_add_scaled(tape, *loss, trainer->reward_weight,
                              reward_loss(trainer, tape, lesson, &exploration, intents, scores));
    return true;
}

static bool update(void *data, float done, float *figures, GError **error) {
    Trainer *trainer = data;
    Tape *tape = trainer->generating.tape;
    tape_reset(tape);
    Lesson lesson = {.done = done, .figures = figures};
    lesson.batch =
        batcher_draw(trainer->batcher, trainer->mgail->vae.pixels ? PIXEL_BATCH : FEATURE_BATCH);
    hindsight_relabel(&lesson.batch, trainer->hindsight, &trainer->batcher->random);
    batch_steps(&lesson.batch, trainer->shown, tape, &lesson.steps);
    lesson.expert_states = expert_states(trainer, tape, &lesson.batch);

    Node *loss = supervised_loss(trainer, tape, &lesson);
    if (!tape_check(tape, error) || (trainer->discriminator_weight > 0 &&
                                     !add_adversarial_losses(trainer, &lesson, &loss, error)))
        return false;
    return learner_step(&trainer->generating, loss, done, error);
}

/* The expert's states are the leading components of the state features. */
static bool reduce_states(const Demonstrations *shown, Matrix *states, GError **error) {
    g_autoptr(Tensors) fitted = tensors_new();
    g_auto(Matrix) features = {0};
    Projection projection;
    if (!projection_fit(shown->states, STATE_SIZE, "states", fitted, error) ||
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

static void trainer_clear(Trainer *trainer) {
    learner_clear(&trainer->generating);
    learner_clear(&trainer->discriminating);
    parameters_free(trainer->discriminator_parameters);
    behaviour_clear(&trainer->behaviour);
    matrix_clear(&trainer->states);
    album_clear(&trainer->album);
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
        .update = update,
        .data = trainer,
    };
}

bool mgail_train(const NetworkKind *kind, const PlannerProblem *problem, Tensors *tensors,
                 json_t *curves, GError **error) {
    const Settings *settings = problem->settings;
    g_auto(Trainer) trainer = {
        .shown = problem->shown,
        .reward_weight = (float)settings_real(settings, "mgail.reward"),
        .discriminator_weight = (float)settings_real(settings, "mgail.discriminator"),
        .hindsight = (float)settings_real(settings, "mgail.hindsight"),
        .batcher = batcher_new(problem),
    };
    bool pixels = problem->shown->pictures && settings_flag(settings, "mgail.pixels");
    if (pixels && !album_init(&trainer.album, problem, tensors, error))
        return false;
    trainer.mgail = network_new(kind, problem, tensors, error);
    if (!trainer.mgail || !reduce_states(problem->shown, &trainer.states, error))
        return false;
    dcgan_use_threads(&trainer.mgail->vae.dcgan, problem->job->threads);

    int updates =
        updates_wanted(problem, "mgail.updates", pixels ? PIXEL_UPDATES : FEATURE_UPDATES);
    if (trainer.discriminator_weight > 0 && !prepare_adversaries(&trainer, updates, curves, error))
        return false;
    Parameters *parameters = trainer.mgail->network.parameters;
    Schedule schedule = schedule_of(&trainer, updates);
    return learner_init(&trainer.generating, parameters, RATE, error) &&
           schedule_run(&schedule, problem->job, curves, error) &&
           parameters_save(parameters, tensors, error);
}
