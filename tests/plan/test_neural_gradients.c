/* Each network of the neural planners, whole, against finite differences. The DCGAN has too many
 * kinks for that, and nn/test_convolution.c checks its layers. */
#include "math/linear.h"
#include "nn/choice.h"
#include "nn/shape.h"
#include "plan/neural/causal_infogan.h"
#include "plan/neural/ddn.h"
#include "plan/neural/mgail/actor_critic.h"
#include "plan/neural/mgail/discriminator.h"
#include "plan/neural/mgail/rollout.h"
#include "plan/neural/upn.h"
#include "support/gradients.h"
#include "support/kitchen.h"

#include <math.h>
#include <string.h>

enum { SIZE = 4 };

typedef struct {
    Kitchen *kitchen;
    Tensors *tensors;
    Batcher *batcher;
    Network *network;
    const void *other;
} Subject;

static Subject subject_new(const Planner *planner, const NetworkKind *kind) {
    Subject subject = {kitchen_new(8, 1, false), tensors_new()};
    kitchen_set(subject.kitchen, planner, "");
    subject.kitchen->problem.shortest = subject.kitchen->problem.longest = 3;
    assert_ok(subject.network =
                  network_new(kind, &subject.kitchen->problem, subject.tensors, &error));
    assert_ok(subject.batcher = batcher_new(&subject.kitchen->problem, subject.network, &error));
    return subject;
}

static void subject_clear(Subject *subject) {
    network_free(subject->network);
    batcher_free(subject->batcher);
    tensors_free(subject->tensors);
    kitchen_free(subject->kitchen);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Subject, subject_clear)

/* The same ones, and the same noise after them, on every call. */
static void draw_examples(const Subject *subject, Tape *tape, Examples *examples) {
    subject->batcher->random = random_seeded(5, 0);
    examples_draw(examples, subject->batcher, tape, SIZE);
}

static Node *sum_of(Tape *tape, Node *const *losses, int count) {
    Node *sum = losses[0];
    for (int i = 1; i < count; i++)
        sum = nn_add(tape, sum, losses[i]);
    return sum;
}

/* From the two observations, through the context and every state, to all that judges them. */
static Node *record_generator(Tape *tape, void *data) {
    const Subject *subject = data;
    const Mgail *mgail = (const Mgail *)subject->network;
    Examples examples;
    draw_examples(subject, tape, &examples);
    Node *ends = batch_ends(&examples.batch, tape, examples.seen);
    Gaussian posterior = context_infer(tape, &mgail->vae, ends, &subject->batcher->random);
    Node *contexts =
        gaussian_sample(tape, posterior, batcher_noise(subject->batcher, tape, SIZE, CONTEXT_SIZE));
    Node *expert = nn_columns(tape, examples.seen, 0, STATE_SIZE);
    Retracing path = rollout_retrace(mgail, tape, subject->batcher, &examples.batch, contexts,
                                     examples.steps.one_hot, expert);
    Node *losses[] = {
        nn_scale(tape, context_bound(tape, &mgail->vae, ends, posterior, contexts).loss, 0.005F),
        nn_cross_entropy(tape, policy_scores(tape, &mgail->policy, path.states),
                         examples.steps.index),
        mgail->exterior ? gaussian_surprise(tape, path.predicted, expert)
                        : nn_squared_error(tape, path.predicted.mean, expert),
    };
    return sum_of(tape, losses, G_N_ELEMENTS(losses));
}

/* Equation 6's first term, back through every moment of the policy's own trajectories. */
static Node *record_play(Tape *tape, void *data) {
    const Subject *subject = data;
    Examples examples;
    draw_examples(subject, tape, &examples);
    Trajectories played;
    rollout_play((const Mgail *)subject->network, NULL, tape, subject->batcher,
                 batcher_noise(subject->batcher, tape, SIZE, CONTEXT_SIZE), examples.batch.horizon,
                 &played);
    return discriminator_generator_loss(tape, subject->other,
                                        (Moves){played.states, examples.steps.one_hot});
}

static Node *record_discriminator(Tape *tape, void *data) {
    const Subject *subject = data;
    Examples examples;
    draw_examples(subject, tape, &examples);
    int rows = SIZE * examples.batch.horizon;
    Moves expert = {batcher_noise(subject->batcher, tape, rows, STATE_SIZE),
                    examples.steps.one_hot};
    Moves made = {batcher_noise(subject->batcher, tape, rows, STATE_SIZE), examples.steps.one_hot};
    return discriminator_loss(tape, subject->other, expert, made);
}

static void initialise(Parameters *parameters) {
    Random random = random_seeded(6, 0);
    assert_ok(parameters_initialise(parameters, &random, &error));
}

TEST(both_mgails_and_their_discriminator) {
    for (int exterior = 0; exterior < 2; exterior++) {
        g_auto(Subject) subject =
            subject_new(&ext_mgail_planner, exterior ? &exterior_mgail : &interior_mgail);
        g_autoptr(Parameters) judging = parameters_new();
        Discriminator discriminator = discriminator_declare(judging, subject.network->steps);
        initialise(judging);
        subject.other = &discriminator;
        assert_gradient(subject.network->parameters, record_generator, &subject);
        assert_gradient(subject.network->parameters, record_play, &subject);
        if (exterior)
            assert_gradient(judging, record_discriminator, &subject);
    }
}

static Node *record_ddn(Tape *tape, void *data) {
    const Subject *subject = data;
    Examples examples;
    draw_examples(subject, tape, &examples);
    Node *targets =
        batcher_noise(subject->batcher, tape, SIZE * examples.batch.horizon, DDN_STATE_SIZE);
    float figures[MOST_CURVES];
    return ddn_loss(subject->network, tape, &examples, nn_normalise_rows(tape, targets), figures);
}

TEST(ddn) {
    g_auto(Subject) subject = subject_new(&ddn_planner, &ddn_imitator.kind);
    assert_gradient(subject.network->parameters, record_ddn, &subject);
}

static Node *record_upn(Tape *tape, void *data) {
    const Subject *subject = data;
    Examples examples;
    draw_examples(subject, tape, &examples);
    float figures[MOST_CURVES];
    return upn_imitator.loss(subject->network, tape, &examples, figures);
}

TEST(upn_through_its_planner) {
    g_auto(Subject) subject = subject_new(&upn_planner, &upn_imitator.kind);
    assert_gradient(subject.network->parameters, record_upn, &subject);
}

static double log_cosh_gap(const Node *outcome, const Node *goal) {
    require(outcome && goal);
    double sum = 0;
    for (size_t i = 0; i < matrix_size(goal->value); i++)
        sum += log(cosh((double)outcome->value.data[i] - goal->value.data[i]));
    return sum;
}

TEST(the_slope_that_upn_descends) {
    const float step = 0.02F;
    g_auto(Subject) subject = subject_new(&upn_planner, &upn_imitator.kind);
    const Upn *upn = (const Upn *)subject.network;
    g_autoptr(Tape) tape = tape_new(NULL);
    Node *starts = batcher_noise(subject.batcher, tape, 2, upn->result.bias.cols);
    Node *goals = batcher_noise(subject.batcher, tape, 2, upn->result.bias.cols);
    Node *scores = batcher_noise(subject.batcher, tape, 2 * 3, subject.network->steps);
    Node *slope = upn_slope(upn, tape, starts, goals, scores);
    require(scores && slope);
    for (size_t i = 0; i < matrix_size(scores->value); i++) {
        scores->value.data[i] += step;
        double above = log_cosh_gap(upn_outcome(upn, tape, starts, scores), goals);
        scores->value.data[i] -= 2 * step;
        double below = log_cosh_gap(upn_outcome(upn, tape, starts, scores), goals);
        scores->value.data[i] += step;
        assert_near(slope->value.data[i], (above - below) / (2 * step), 2e-4);
    }
}

static Node *record_infogan(Tape *tape, void *data) {
    const Subject *subject = data;
    subject->batcher->random = random_seeded(5, 0);
    Node *pairs = batcher_noise(subject->batcher, tape, SIZE, 2 * SEEN_SIZE), *generated = NULL;
    float figures[MOST_CURVES];
    return causal_infogan_loss((const CausalInfogan *)subject->network, subject->other, tape,
                               subject->batcher, pairs, &generated, figures);
}

TEST(causal_infogan) {
    g_auto(Subject) subject = subject_new(&causal_infogan_planner, &causal_infogan_network);
    PairJudge judge = pair_judge_new();
    initialise(judge.parameters);
    subject.other = &judge;
    assert_gradient(subject.network->parameters, record_infogan, &subject);
    parameters_free(judge.parameters);
}

/* One trajectory of two moments, with three steps to choose from. */
enum { MOMENTS = 2, CHOICES = 3, HEAD = MOMENTS * CHOICES };
static const int TAKEN[MOMENTS] = {2, 0};
static const float BETA[MOMENTS] = {0.9F, 0.7F};
static float rewards[HEAD] = {-0.1F, -2, -0.3F, -1.2F, -0.6F, -0.9F};

static void policy_of(const float *heads, int t, float *pi) {
    memcpy(pi, heads + t * CHOICES, CHOICES * sizeof(float));
    vector_softmax(pi, CHOICES);
}

static double value_of(const float *heads, int t) {
    float pi[CHOICES];
    policy_of(heads, t, pi);
    return vector_dot(pi, heads + HEAD + t * CHOICES, CHOICES) +
           vector_dot(pi, rewards + t * CHOICES, CHOICES);
}

static double usual_reward(const float *heads) {
    float pi[HEAD];
    for (int t = 0; t < MOMENTS; t++)
        policy_of(heads, t, pi + t * CHOICES);
    return vector_dot(pi, rewards, HEAD) / MOMENTS;
}

/* What Equation 7 and the critic descend, with the advantage and the target taken from `held`. */
static double objective(const float *heads, const float *held) {
    double sum = 0;
    for (int t = 0; t < MOMENTS; t++) {
        float pi[CHOICES];
        policy_of(heads, t, pi);
        int q = HEAD + t * CHOICES + TAKEN[t];
        sum -= pi[TAKEN[t]] / BETA[t] * (rewards[q - HEAD] + held[q] - value_of(held, t));
        for (int a = 0; a < CHOICES; a++)
            sum += ENTROPY_WEIGHT * pi[a] * logf(pi[a]);
        double target =
            t + 1 < MOMENTS ? DISCOUNT * (value_of(held, t + 1) - usual_reward(held)) : 0;
        sum += pow(heads[q] - target, 2);
    }
    return sum / MOMENTS;
}

TEST(the_actor_critic) {
    const float step = 0.01F;
    g_autoptr(Parameters) parameters = parameters_new();
    Parameter scores = parameters_declare(parameters, "test", "scores", MOMENTS, CHOICES, 1);
    Parameter values = parameters_declare(parameters, "test", "values", MOMENTS, CHOICES, 1);
    initialise(parameters);
    g_autoptr(Tape) tape = tape_new(parameters);
    Node *loss = actor_critic_loss(tape, tape_parameter(tape, scores), tape_parameter(tape, values),
                                   &(Experience){1, TAKEN, BETA, {MOMENTS, CHOICES, rewards}});
    assert_ok(tape_backward(tape, loss, &error));
    for (int i = 0; i < 2 * HEAD; i++) {
        float moved[2 * HEAD];
        memcpy(moved, parameters->values, sizeof moved);
        moved[i] += step;
        double above = objective(moved, parameters->values);
        moved[i] -= 2 * step;
        double below = objective(moved, parameters->values);
        assert_near(tape_gradient(tape)[i], (above - below) / (2 * step), 1e-4);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_mgails_and_their_discriminator),
        cmocka_unit_test(the_actor_critic),
        cmocka_unit_test(ddn),
        cmocka_unit_test(upn_through_its_planner),
        cmocka_unit_test(the_slope_that_upn_descends),
        cmocka_unit_test(causal_infogan),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
