#include "math/linear.h"
#include "nn/choice.h"
#include "nn/shape.h"
#include "plan/neural/beam.h"
#include "plan/neural/mgail/actor_critic.h"
#include "plan/neural/mgail/hindsight.h"
#include "plan/neural/training.h"
#include "support/support.h"

#include <math.h>

enum { STEPS = 3, HORIZON = 4, PLANS = STEPS * STEPS * STEPS * STEPS };

/* A Markov chain: the state is the last step, one-hot, and its row of the table has the scores. */
static Node *score_chain(const void *table, Tape *tape, Node *states, int t G_GNUC_UNUSED) {
    return nn_linear(tape, states, tape_constant(tape, *(const Matrix *)table), NULL);
}

static Node *advance_chain(const void *table G_GNUC_UNUSED, Tape *tape G_GNUC_UNUSED,
                           Node *states G_GNUC_UNUSED, Node *steps, int t G_GNUC_UNUSED) {
    return steps;
}

static double chain_probability(Matrix table, const int *steps) {
    double probability = 1;
    for (int t = 0; t < HORIZON; t++) {
        const float *row = matrix_row(table, t ? steps[t - 1] : 0);
        probability *= expf(row[steps[t]]) / (expf(row[0]) + expf(row[1]) + expf(row[2]));
    }
    return probability;
}

TEST(a_wide_beam_lists_every_plan_with_its_probability) {
    Random random = random_seeded(1, 0);
    g_auto(Matrix) table = random_matrix(&random, STEPS, STEPS);
    g_autoptr(Tape) tape = tape_new(NULL);
    g_autoptr(GArray) plans = g_array_new(false, false, sizeof(Plan));
    BeamModel model = {&table, score_chain, advance_chain};
    Node *start = nn_one_hot(tape, (const int[]){0}, 1, STEPS), *last = NULL;
    assert_ok(last = beam_search(&model, tape, start, HORIZON, 2 * PLANS, plans, &error));
    assert_int_equal(plans->len, PLANS);
    double total = 0;
    for (int p = 0; p < PLANS; p++) {
        const Plan *plan = &g_array_index(plans, Plan, p);
        assert_near(plan->probability, chain_probability(table, plan->steps), 1e-6);
        assert_true(p == 0 || plan->probability <= plan[-1].probability);
        assert_int_equal(vector_argmax(matrix_row(last->value, p), STEPS),
                         plan->steps[HORIZON - 1]);
        total += plan->probability;
    }
    assert_near(total, 1, 1e-5);
}

static const char *firsts_text(const Demonstrations *shown, double share) {
    Random random = random_seeded(2, 0);
    g_autoptr(GArray) windows = hindsight_windows_new(shown, 3, share, &random);
    const char *text = "";
    for (guint i = 0; i < windows->len; i++)
        text = text_of("%s%d ", text, g_array_index(windows, Window, i).first);
    return text;
}

TEST(hindsight_adds_the_other_stretches_to_the_experts_own) {
    Action actions[8 + 2 + 4]; /* three recordings */
    for (int i = 0; i < (int)G_N_ELEMENTS(actions); i++)
        actions[i] = (Action){.remaining = (i < 8 ? 8 : i < 10 ? 10 : 14) - i};
    Demonstrations shown = {G_N_ELEMENTS(actions), actions};
    assert_string_equal(firsts_text(&shown, 0), "0 3 5 10 11 ");
    assert_string_equal(firsts_text(&shown, 1), "0 1 2 3 4 5 10 11 ");
}

/* Two moments, and a row of each head for the first and for each state after it. Step 0 costs
 * nothing now and much later; the behaviour policy seldom takes the better step 1. */
enum { STATES = 3, CHOICES = 2, TRAJECTORIES = 16, MOVES = 2 * TRAJECTORIES };

static Node *learn_from_behaviour(Tape *tape, Parameter scores, Parameter values, Random *random) {
    int states[MOVES], steps[MOVES];
    float chances[MOVES], rewards[MOVES * CHOICES];
    for (int i = 0; i < MOVES; i++) {
        states[i] = i < TRAJECTORIES ? 0 : 1 + steps[i - TRAJECTORIES];
        steps[i] = random_uniform(random) < 0.2;
        chances[i] = steps[i] ? 0.2F : 0.8F;
        for (int step = 0; step < CHOICES; step++)
            rewards[i * CHOICES + step] = states[i] == 0   ? -0.5F * (float)step
                                          : states[i] == 1 ? -3
                                                           : 0;
    }
    Node *seen = nn_one_hot(tape, states, MOVES, STATES);
    Experience experience = {TRAJECTORIES, steps, chances, {MOVES, CHOICES, rewards}};
    return actor_critic_loss(tape, nn_linear(tape, seen, tape_parameter(tape, scores), NULL),
                             nn_linear(tape, seen, tape_parameter(tape, values), NULL),
                             &experience);
}

TEST(the_actor_critic_finds_a_delayed_reward_that_the_behaviour_policy_avoids) {
    enum { UPDATES = 400 };
    g_autoptr(Parameters) parameters = parameters_new();
    Parameter scores = parameters_declare(parameters, "test", "scores", STATES, CHOICES, 0);
    Parameter values = parameters_declare(parameters, "test", "values", STATES, CHOICES, 0);
    Random random = random_seeded(3, 0);
    g_auto(Learner) learner = {0};
    assert_ok(parameters_initialise(parameters, &random, &error) &&
              learner_init(&learner, parameters, 0.1F, &error));
    for (int i = 0; i < UPDATES; i++) {
        tape_reset(learner.tape);
        Node *loss = learn_from_behaviour(learner.tape, scores, values, &random);
        assert_ok(learner_step(&learner, loss, (float)i / UPDATES, &error));
    }
    float *first = parameter_value(scores).data, *indifferent = first + 2 * CHOICES;
    vector_softmax(first, CHOICES);
    vector_softmax(indifferent, CHOICES);
    assert_near(first[1], 1, 0.05);
    assert_near(indifferent[1], 0.5, 0.1); /* the entropy keeps equal steps equally likely */
    assert_near(parameter_value(values).data[0] - parameter_value(values).data[1], -3 * DISCOUNT,
                0.1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wide_beam_lists_every_plan_with_its_probability),
        cmocka_unit_test(hindsight_adds_the_other_stretches_to_the_experts_own),
        cmocka_unit_test(the_actor_critic_finds_a_delayed_reward_that_the_behaviour_policy_avoids),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
