#include "plan/neural/causal_infogan.h"

#include "nn/choice.h"
#include "nn/gaussian.h"
#include "nn/shape.h"
#include "plan/neural/training.h"

enum { CODE_SIZE = 16, NOISE_SIZE = 8, HIDDEN_SIZE = 96, PAIR_SIZE = 2 * SEEN_SIZE };
enum { PAIRS = 64, USUAL_UPDATES = 1500 };
static const float RATE = 0.002F;
static const float GAN_BETA1 = 0.5F; /* with Adam's usual momentum the two players overshoot */
/* 1 / (2 variance) of Q. More ties the code closer to what is generated. */
static const float POSTERIOR_PRECISION = 4;
/* More fits the transitions to real pairs, and draws all codes together. */
static const float CONSISTENCY_WEIGHT = 0.5F;

enum { FOOLING, INFORMATION, JUDGING };

static const Setting causal_infogan_settings[] = {UPDATES_SETTING("causal-infogan.updates"), {0}};

static Mlp declare_mlp(Parameters *parameters, const char *name, int inputs, int outputs) {
    return mlp_declare(parameters, name, 2, (const int[]){inputs, HIDDEN_SIZE, outputs});
}

static bool declare(void *planner, const PlannerModel *model G_GNUC_UNUSED,
                    GError **error G_GNUC_UNUSED) {
    CausalInfogan *gan = planner;
    Parameters *parameters = gan->network.parameters;
    gan->generator = declare_mlp(parameters, "generator", 2 * CODE_SIZE + NOISE_SIZE, PAIR_SIZE);
    gan->posterior = declare_mlp(parameters, "posterior", SEEN_SIZE, CODE_SIZE);
    gan->spread = declare_mlp(parameters, "spread", CODE_SIZE, CODE_SIZE);
    return true;
}

const NetworkKind causal_infogan_network = {sizeof(CausalInfogan), declare, .knows_no_steps = true};

PairJudge pair_judge_new(void) {
    Parameters *parameters = parameters_new();
    return (PairJudge){parameters, declare_mlp(parameters, "judge", PAIR_SIZE, 1)};
}

static Node *judge_pairs(const PairJudge *judge, Tape *tape, Node *pairs, bool real) {
    return nn_logistic_loss(tape, mlp_apply(tape, &judge->mlp, pairs, NULL), real);
}

static Gaussian transition(const CausalInfogan *gan, Tape *tape, Node *codes) {
    return gaussian_around(tape, codes, mlp_apply(tape, &gan->spread, codes, NULL));
}

/* The code of each pair's first observation, or of its second. */
static Node *codes_of(const CausalInfogan *gan, Tape *tape, Node *pairs, int which) {
    return mlp_apply(tape, &gan->posterior, nn_columns(tape, pairs, which * SEEN_SIZE, SEEN_SIZE),
                     NULL);
}

Node *causal_infogan_loss(const CausalInfogan *gan, const PairJudge *judge, Tape *tape,
                          Batcher *batcher, Node *pairs, Node **generated, float *figures) {
    int rows = pairs ? pairs->value.rows : 0;
    Node *first = batcher_noise(batcher, tape, rows, CODE_SIZE);
    Gaussian next = transition(gan, tape, first);
    Node *second = gaussian_sample(tape, next, batcher_noise(batcher, tape, rows, CODE_SIZE));
    Node *codes = nn_concat(tape, first, second);
    Node *noise = batcher_noise(batcher, tape, rows, NOISE_SIZE);
    *generated = mlp_apply(tape, &gan->generator, nn_concat(tape, codes, noise), NULL);
    Node *fooling = judge_pairs(judge, tape, *generated, true);

    /* The variational bound on the information, negated: -log Q(s | o) Q(s' | o') + log T. */
    Node *before = codes_of(gan, tape, *generated, 0), *after = codes_of(gan, tape, *generated, 1);
    Node *lost = nn_squared_error(tape, nn_concat(tape, before, after), codes);
    Node *information = nn_add_scaled(tape, nn_scale(tape, lost, POSTERIOR_PRECISION), -1,
                                      gaussian_surprise(tape, next, second));

    Gaussian expected = transition(gan, tape, codes_of(gan, tape, pairs, 0));
    Node *consistency = gaussian_surprise(tape, expected, codes_of(gan, tape, pairs, 1));
    figures[FOOLING] = loss_value(fooling);
    figures[INFORMATION] = loss_value(information);
    Node *loss = nn_add(tape, fooling, information);
    return nn_add_scaled(tape, loss, CONSISTENCY_WEIGHT, consistency);
}

typedef struct {
    CausalInfogan *gan;
    PairJudge judge;
    Batcher *batcher;
    Learner generating, judging;
} Trainer;

static void trainer_clear(Trainer *trainer) {
    learner_clear(&trainer->generating);
    learner_clear(&trainer->judging);
    parameters_free(trainer->judge.parameters);
    batcher_free(trainer->batcher);
    network_free(trainer->gan);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trainer, trainer_clear)

/* Two neighbouring observations of each window in a batch, side by side. */
static Node *draw_pairs(Trainer *trainer, Tape *tape) {
    Batch batch = batcher_draw(trainer->batcher, PAIRS);
    Node *seen = batcher_observations(trainer->batcher, tape, &batch);
    int t = random_below(&trainer->batcher->random, batch.horizon);
    return nn_concat(tape, batch_moment(&batch, tape, seen, t),
                     batch_moment(&batch, tape, seen, t + 1));
}

static bool update(void *data, float done, float *figures, GError **error) {
    Trainer *trainer = data;
    Tape *tape = trainer->generating.tape, *aside = trainer->judging.tape;
    tape_reset(tape);
    tape_reset(aside);
    Node *pairs = draw_pairs(trainer, tape), *generated = NULL;
    Node *loss = causal_infogan_loss(trainer->gan, &trainer->judge, tape, trainer->batcher, pairs,
                                     &generated, figures);
    if (!learner_step(&trainer->generating, loss, done, error))
        return false;
    Node *missed = judge_pairs(&trainer->judge, aside, pairs, true);
    Node *fooled = judge_pairs(&trainer->judge, aside, nn_detach(aside, generated), false);
    Node *judging = nn_add(aside, missed, fooled);
    figures[JUDGING] = loss_value(judging);
    return learner_step(&trainer->judging, judging, done, error);
}

static bool train(const PlannerProblem *problem, Tensors *tensors, json_t *curves, GError **error) {
    g_auto(Trainer) trainer = {network_new(&causal_infogan_network, problem, tensors, error),
                               pair_judge_new()};
    trainer.batcher = trainer.gan ? batcher_new(problem, &trainer.gan->network, error) : NULL;
    if (!trainer.batcher ||
        !parameters_initialise(trainer.judge.parameters, &trainer.batcher->random, error) ||
        !learner_init(&trainer.generating, trainer.gan->network.parameters, RATE, error) ||
        !learner_init(&trainer.judging, trainer.judge.parameters, RATE, error))
        return false;
    trainer.generating.adam->beta1 = trainer.judging.adam->beta1 = GAN_BETA1;
    Schedule schedule = {
        .stage = TRAINING_STAGE,
        .updates = updates_wanted(problem, "causal-infogan.updates", USUAL_UPDATES),
        .curves = {[FOOLING] = "generator loss",
                   [INFORMATION] = "information loss",
                   [JUDGING] = "discriminator loss"},
        .update = update,
        .data = &trainer,
    };
    return schedule_run(&schedule, problem->job, curves, error) &&
           parameters_save(trainer.gan->network.parameters, tensors, error);
}

static void *load(const PlannerModel *model, GError **error) {
    return network_load(&causal_infogan_network, model, error);
}

/* log T between the codes of two observations. */
static bool score_transitions(const void *planner, const Observation *observations, int count,
                              Matrix scores, GError **error) {
    const CausalInfogan *gan = planner;
    g_autoptr(Tape) tape = tape_new(NULL);
    Node *codes = codes_of(gan, tape, network_see(&gan->network, tape, observations, count), 0);
    Gaussian next = transition(gan, tape, codes);
    if (!tape_check(tape, error))
        return false;
    for (int i = 0; i < count; i++)
        for (int j = 0; j < count; j++)
            matrix_row(scores, i)[j] =
                finite_score(-gaussian_row_surprise(next, i, matrix_row(codes->value, j)));
    return true;
}

const Planner causal_infogan_planner = {
    .name = "causal-infogan",
    .settings = causal_infogan_settings,
    .train = train,
    .load = load,
    .free = network_free,
    .score_transitions = score_transitions,
};
