/* In a world that needs each part of MGAIL, taking that part away must cost. */
#include "nn/shape.h"
#include "plan/neural/mgail/mgail.h"
#include "support/routes.h"

#include <string.h>

/* Where a window starts in its recording. */
enum { FIRST_HALF = 0, ACROSS = 3, SECOND_HALF = 4 };

/* Of recordings that it has not seen. */
typedef struct {
    double route;    /* the share of first halves that get the best route, X Y */
    double valid;    /* the probability that goes to routes that somebody takes */
    double task;     /* the share of second halves that are right */
    double across;   /* the same for windows across the middle */
    double recovery; /* the probability of the right step after a wrong one was forced */
    double judging;  /* the discriminator's last loss */
} Outcome;

static GArray *plans_new(const Planner *kind, const void *planner, const Demonstrations *shown,
                         Window window) {
    PlanQuery query = {window_observation(shown, window, 0),
                       window_observation(shown, window, window.horizon),
                       NO_STEP,
                       NO_STEP,
                       window.horizon,
                       .top = 1};
    GArray *plans = g_array_new(false, false, sizeof(Plan));
    assert_ok(kind->plan(planner, &query, plans, &error));
    return plans;
}

static bool is_solved(const Planner *kind, const void *planner, const Demonstrations *shown,
                      Window window) {
    g_autoptr(GArray) plans = plans_new(kind, planner, shown, window);
    Plan truth = plan_of_window(shown, window, 1);
    return plans_find(plans, &truth) == (Plan *)plans->data;
}

static void score_routes(GArray *plans, Outcome *outcome) {
    static const int ROUTES[][2] = {
        {ROUTE_X, ROUTE_Y}, {ROUTE_P, ROUTE_Q}, {ROUTE_P, ROUTE_R}, {ROUTE_P, ROUTE_S}};
    for (size_t i = 0; i < G_N_ELEMENTS(ROUTES); i++) {
        const Plan *found =
            plans_find(plans, &(Plan){ROUTES_HORIZON, {FETCH, ROUTES[i][0], ROUTES[i][1], MIX}});
        outcome->valid += found ? found->probability / ROUTES_RECORDINGS : 0;
        outcome->route += (double)(i == 0 && found == (Plan *)plans->data) / ROUTES_RECORDINGS;
    }
}

/* The second step is replaced by each of the routes' steps, which do not belong there. */
static double recovery_of(const Mgail *mgail, const Demonstrations *shown, Window window) {
    static const int WRONG[] = {ROUTE_X, ROUTE_Y, ROUTE_P, ROUTE_Q, ROUTE_R, ROUTE_S};
    enum { COUNT = G_N_ELEMENTS(WRONG) };
    g_autoptr(Tape) tape = tape_new(NULL);
    Plan truth = plan_of_window(shown, window, 1);
    Node *context = NULL;
    assert_ok(context = mgail_context(mgail, tape, window_observation(shown, window, 0),
                                      window_observation(shown, window, window.horizon), &error));
    Node *states = mgail_begin(mgail, tape, context, window.horizon).mean;
    states = mgail_advance_all(mgail, tape, states, nn_one_hot(tape, truth.steps, 1, shown->steps),
                               context, window.horizon - 1)
                 .mean;
    states =
        mgail_advance_all(mgail, tape, nn_picked(tape, states, NULL, COUNT),
                          nn_one_hot(tape, WRONG, COUNT, shown->steps), context, window.horizon - 2)
            .mean;
    Node *chances = policy_chances(tape, &mgail->policy, states);
    require(chances);
    double mean = 0;
    for (int i = 0; i < COUNT; i++)
        mean += matrix_row(chances->value, i)[truth.steps[2]] / COUNT;
    return mean;
}

static double last_of_curve(const json_t *curves, const char *name) {
    for (size_t i = 0; i < json_array_size(curves); i++) {
        const json_t *values = json_object_get(json_array_get(curves, i), "values");
        if (g_str_equal(json_get_text(json_array_get(curves, i), "name"), name))
            return json_number_value(json_array_get(values, json_array_size(values) - 1));
    }
    return NAN;
}

/* STEPWISE_SEED gives another world and another start. */
static Outcome outcome_of(const Planner *kind, int updates, const char *settings) {
    skip_long_training();
    const char *given = g_getenv("STEPWISE_SEED");
    int seed = given ? (int)g_ascii_strtoll(given, NULL, 10) : 0;
    g_autoptr(Kitchen) world = routes_new(1 + seed), unseen = routes_new(0);
    kitchen_set(world, kind, text_of("seed=%d mgail.updates=%d %s", seed, updates, settings));
    g_autoptr(Tensors) tensors = tensors_new();
    g_autoptr(json_t) curves = json_array();
    g_autoptr(Network) planner = NULL;
    assert_ok(kind->train(&world->problem, tensors, curves, &error));
    assert_ok(planner =
                  kind->load(&(PlannerModel){tensors, world->settings, &world->shown}, &error));

    const Demonstrations *shown = &unseen->shown;
    Outcome outcome = {.judging = last_of_curve(curves, "discriminator loss")};
    double share = 1.0 / ROUTES_RECORDINGS;
    for (int first = 0; first < shown->count; first += ROUTES_LENGTH) {
        Window across = {first + ACROSS, ROUTES_HORIZON};
        g_autoptr(GArray) plans =
            plans_new(kind, planner, shown, (Window){first + FIRST_HALF, ROUTES_HORIZON});
        score_routes(plans, &outcome);
        outcome.task +=
            share * is_solved(kind, planner, shown, (Window){first + SECOND_HALF, ROUTES_HORIZON});
        outcome.across += share * is_solved(kind, planner, shown, across);
        outcome.recovery += share * recovery_of((const Mgail *)planner, shown, across);
    }
    print_message("%s %s: route %.2f valid %.2f task %.2f across %.2f recovery %.2f judging %.2f\n",
                  kind->name, settings, outcome.route, outcome.valid, outcome.task, outcome.across,
                  outcome.recovery, outcome.judging);
    return outcome;
}

enum { UPDATES = 300 };

TEST(the_whole_finds_the_best_plans) {
    Outcome whole = outcome_of(&ext_mgail_planner, UPDATES, "");
    assert_true(whole.route > 0.8 && whole.valid > 0.9 && whole.task > 0.8 && whole.across > 0.9);
}

TEST(without_the_context_it_cannot_tell_the_task) {
    assert_true(outcome_of(&ext_mgail_planner, UPDATES, "mgail.context=false").task < 0.4);
}

TEST(without_hindsight_it_plans_only_what_the_expert_set_out_to_do) {
    Outcome plain = outcome_of(&ext_mgail_planner, UPDATES, "mgail.hindsight=0");
    assert_true(plain.valid > 0.9 && plain.across < 0.1);
}

TEST(a_deterministic_model_mixes_the_routes) {
    Outcome interior = outcome_of(&int_mgail_planner, UPDATES, "");
    assert_true(interior.across > 0.9 && interior.route < 0.2 && interior.valid < 0.7);
}

/* Section 3.3 has no loss on the expert's steps. Here all that the policy knows is from the game.
 */
#define ADVERSARIAL_ONLY "mgail.sequence=0 "
enum { ADVERSARIAL_UPDATES = 500 };

TEST(the_game_alone_teaches_plans_and_the_way_back_from_a_mistake) {
    Outcome whole = outcome_of(&ext_mgail_planner, ADVERSARIAL_UPDATES,
                               ADVERSARIAL_ONLY "mgail.reward=1 mgail.discriminator=0.3");
    assert_true(whole.across > 0.8 && whole.recovery > 0.6);
    assert_true(whole.judging > 1.1); /* 2 log 2 is a discriminator that can only guess */

    /* The reward stays, and the gradient into the transition model goes. */
    Outcome cut = outcome_of(&ext_mgail_planner, ADVERSARIAL_UPDATES,
                             ADVERSARIAL_ONLY "mgail.reward=1 mgail.discriminator=1e-9");
    assert_true(cut.recovery < whole.recovery - 0.25);
}

TEST(without_the_reward_the_policy_learns_nothing_and_the_discriminator_wins) {
    Outcome blind = outcome_of(&ext_mgail_planner, UPDATES,
                               ADVERSARIAL_ONLY "mgail.reward=0 mgail.discriminator=0.3");
    assert_true(blind.across < 0.1 && blind.judging < 0.7);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_whole_finds_the_best_plans),
        cmocka_unit_test(without_the_context_it_cannot_tell_the_task),
        cmocka_unit_test(without_hindsight_it_plans_only_what_the_expert_set_out_to_do),
        cmocka_unit_test(a_deterministic_model_mixes_the_routes),
        cmocka_unit_test(the_game_alone_teaches_plans_and_the_way_back_from_a_mistake),
        cmocka_unit_test(without_the_reward_the_policy_learns_nothing_and_the_discriminator_wins),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
