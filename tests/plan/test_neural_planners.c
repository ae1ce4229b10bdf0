#include "plan/ordering.h"
#include "support/kitchen.h"

#include <math.h>
#include <string.h>

enum { RECORDINGS = 48, TRIALS = 32, OBSERVATIONS = KITCHEN_HORIZON + 1 };

static const Planner *const NEURAL[] = {&ext_mgail_planner, &int_mgail_planner, &ddn_planner,
                                        &upn_planner, &causal_infogan_planner};

typedef struct {
    const Planner *kind;
    Tensors *tensors;
    json_t *curves;
    void *planner;
} Fitted;

static void fitted_clear(Fitted *fitted) {
    fitted->kind->free(fitted->planner);
    tensors_free(fitted->tensors);
    json_decref(fitted->curves);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fitted, fitted_clear)

static void set_updates(Kitchen *kitchen, const Planner *kind, int updates, const char *more) {
    const char *family = g_str_has_suffix(kind->name, "mgail") ? "mgail" : kind->name;
    kitchen_set(kitchen, kind, text_of("%s.updates=%d %s", family, updates, more));
}

static Fitted train(Kitchen *kitchen, const Planner *kind, int updates, const char *settings) {
    set_updates(kitchen, kind, updates, settings);
    Fitted fitted = {kind, tensors_new(), json_array()};
    assert_ok(kind->train(&kitchen->problem, fitted.tensors, fitted.curves, &error));
    PlannerModel model = {fitted.tensors, kitchen->settings, &kitchen->shown};
    assert_ok(fitted.planner = kind->load(&model, &error));
    return fitted;
}

static PlanQuery query_of(const Kitchen *kitchen, int recording, int horizon, int top) {
    Window window = kitchen_recording(recording);
    return (PlanQuery){.start = window_observation(&kitchen->shown, window, 0),
                       .goal = window_observation(&kitchen->shown, window, KITCHEN_HORIZON),
                       .from_step = NO_STEP,
                       .to_step = NO_STEP,
                       .horizon = horizon,
                       .top = top};
}

static GArray *plans_new(const Fitted *fitted, PlanQuery query) {
    GArray *plans = g_array_new(false, false, sizeof(Plan));
    assert_ok(fitted->kind->plan(fitted->planner, &query, plans, &error));
    plans_keep_best(plans, query.top);
    return plans;
}

/* On recordings that it has not seen. */
static double success_rate(const Fitted *fitted, bool pictures) {
    g_autoptr(Kitchen) unseen = kitchen_new(TRIALS, 2, pictures);
    int solved = 0;
    for (int i = 0; i < TRIALS; i++) {
        g_autoptr(GArray) plans = plans_new(fitted, query_of(unseen, i, KITCHEN_HORIZON, 1));
        Plan truth = plan_of_window(&unseen->shown, kitchen_recording(i), 1);
        solved += memcmp(g_array_index(plans, Plan, 0).steps, truth.steps,
                         KITCHEN_HORIZON * sizeof(int)) == 0;
    }
    return (double)solved / TRIALS;
}

/* The share of unseen recordings whose shuffled observations it puts back in order. */
static double walking_rate(const Fitted *fitted, bool as_published) {
    g_autoptr(Kitchen) unseen = kitchen_new(TRIALS, 2, false);
    Random random = random_seeded(3, 0);
    int solved = 0;
    for (int i = 0; i < TRIALS; i++) {
        int moments[] = {0, 1, 2, 3, 4}, order[OBSERVATIONS];
        random_shuffle(&random, moments + 1, OBSERVATIONS - 2);
        Observation observations[OBSERVATIONS];
        for (int k = 0; k < OBSERVATIONS; k++)
            observations[k] = window_observation(&unseen->shown, kitchen_recording(i), moments[k]);
        float next[OBSERVATIONS * OBSERVATIONS], zeros[OBSERVATIONS * OBSERVATIONS] = {0};
        Matrix scores = {OBSERVATIONS, OBSERVATIONS, next};
        Matrix none = {OBSERVATIONS, OBSERVATIONS, zeros};
        assert_ok((as_published ? fitted->kind->score_as_published
                                : fitted->kind->score_transitions)(fitted->planner, observations,
                                                                   OBSERVATIONS, scores, &error));
        assert_ok(order_find((OrderScores){scores, none, none}, order, &error));
        solved += moments[order[1]] == 1 && moments[order[2]] == 2;
    }
    return (double)solved / TRIALS;
}

static const json_t *curve_named(const Fitted *fitted, const char *name) {
    for (size_t i = 0; i < json_array_size(fitted->curves); i++) {
        const json_t *curve = json_array_get(fitted->curves, i);
        if (g_str_equal(json_string_value(json_object_get(curve, "name")), name))
            return json_object_get(curve, "values");
    }
    return NULL;
}

static double curve_end(const Fitted *fitted, const char *name) {
    const json_t *values = curve_named(fitted, name);
    require(values);
    return json_number_value(json_array_get(values, json_array_size(values) - 1));
}

static double curve_fall(const Fitted *fitted, const char *name) {
    return json_number_value(json_array_get(curve_named(fitted, name), 0)) -
           curve_end(fitted, name);
}

static void check_that_it_follows_the_goal(const Planner *kind) {
    enum { UPDATES = 200 };
    skip_long_training();
    g_autoptr(Kitchen) kitchen = kitchen_new(RECORDINGS, 1, false);
    g_auto(Fitted) whole = train(kitchen, kind, UPDATES, "mgail.nearness=0");
    assert_near(success_rate(&whole, false), 1, 0.09);
    assert_near(walking_rate(&whole, false), 1, 0.09);
    assert_near(walking_rate(&whole, true), 1, 0.4); /* chance is 1 in 6 */
    const char *losses[] = {"behaviour cloning loss", "sequence loss", "transition loss",
                            "context reconstruction error"};
    for (size_t i = 0; i < G_N_ELEMENTS(losses); i++)
        if (curve_fall(&whole, losses[i]) < 0.1)
            stop_test(__FILE__, __LINE__, "the %s did not fall", losses[i]);
    /* Telling eight kinds of recording apart takes this much; a collapsed posterior has none. */
    assert_true(curve_end(&whole, "context KL divergence") > log(8));
}

TEST(ext_mgail_follows_the_goal) {
    check_that_it_follows_the_goal(&ext_mgail_planner);
}

TEST(int_mgail_follows_the_goal) {
    check_that_it_follows_the_goal(&int_mgail_planner);
}

TEST(the_context_can_come_from_pixels_alone) {
    skip_long_training();
    g_autoptr(Kitchen) kitchen = kitchen_new(RECORDINGS, 1, true);
    g_auto(Fitted) fitted = train(kitchen, &ext_mgail_planner, 200, "");
    assert_near(success_rate(&fitted, true), 1, 0.09);
    assert_near(curve_end(&fitted, "context reconstruction error"), 0, 0.2); /* 1 is the mean's */
}

TEST(a_planner_that_looks_at_pixels_asks_for_a_picture) {
    g_autoptr(Kitchen) kitchen = kitchen_new(4, 1, true);
    g_auto(Fitted) fitted = train(kitchen, &ext_mgail_planner, 1, "");
    g_array_unref(plans_new(&fitted, query_of(kitchen, 0, KITCHEN_HORIZON, 1)));
    PlanQuery query = query_of(kitchen, 0, KITCHEN_HORIZON, 1);
    query.goal.jpeg = NULL;
    g_autoptr(GArray) plans = g_array_new(false, false, sizeof(Plan));
    assert_fails(ext_mgail_planner.plan(fitted.planner, &query, plans, &error),
                 "mgail.pixels=false");
    g_auto(Fitted) blind = train(kitchen, &ext_mgail_planner, 1, "mgail.pixels=false");
    assert_ok(ext_mgail_planner.plan(blind.planner, &query, plans, &error));
}

TEST(ddn_and_upn_follow_the_goal) {
    skip_long_training();
    g_autoptr(Kitchen) kitchen = kitchen_new(RECORDINGS, 1, false);
    g_auto(Fitted) upn = train(kitchen, &upn_planner, 120, "");
    assert_near(success_rate(&upn, false), 1, 0.2);
    kitchen->problem.shortest = 2; /* DDN walks on only from where a window has started */
    g_auto(Fitted) ddn = train(kitchen, &ddn_planner, 250, "");
    assert_near(success_rate(&ddn, false), 1, 0.3);
    assert_near(walking_rate(&ddn, false), 1, 0.3);
}

TEST(causal_infogan_walks_without_knowing_the_steps) {
    skip_long_training();
    g_autoptr(Kitchen) kitchen = kitchen_new(RECORDINGS, 1, false);
    for (int i = 0; i < kitchen->shown.count; i++)
        kitchen->shown.actions[i].step = 0;
    g_auto(Fitted) fitted = train(kitchen, &causal_infogan_planner, 300, "");
    assert_true(walking_rate(&fitted, false) > 1.0 / 3); /* twice chance */
}

static bool same_weights(const Fitted *a, const Fitted *b) {
    g_autofree const char **names = tensors_names_new(a->tensors);
    for (const char **name = names; *name; name++) {
        Matrix x = tensors_find(a->tensors, *name), y = tensors_find(b->tensors, *name);
        for (size_t i = 0; i < matrix_size(x); i++)
            if (x.data[i] != y.data[i])
                return false;
    }
    return true;
}

TEST(each_ablation_leaves_out_its_part) {
    enum { UPDATES = 8 };
    g_autoptr(Kitchen) kitchen = kitchen_new(8, 1, false);
    const Planner *kind = &ext_mgail_planner;
    g_auto(Fitted) whole = train(kitchen, kind, UPDATES, "");
    g_auto(Fitted) no_reward = train(kitchen, kind, UPDATES, "mgail.reward=0");
    g_auto(Fitted) supervised = train(kitchen, kind, UPDATES, "mgail.discriminator=0");
    assert_non_null(curve_named(&whole, "reward"));
    assert_null(curve_named(&no_reward, "reward"));
    assert_non_null(curve_named(&no_reward, "discriminator loss"));
    assert_null(curve_named(&supervised, "reward"));
    assert_null(curve_named(&supervised, "discriminator loss"));
    assert_false(same_weights(&whole, &no_reward));
    assert_false(same_weights(&no_reward, &supervised));
}

TEST(the_seed_alone_decides_the_weights) {
    g_autoptr(Kitchen) kitchen = kitchen_new(8, 1, false);
    for (size_t p = 0; p < G_N_ELEMENTS(NEURAL); p++) {
        kitchen->job.threads = 1;
        g_auto(Fitted) first = train(kitchen, NEURAL[p], 2, "seed=4");
        kitchen->job.threads = 3;
        g_auto(Fitted) again = train(kitchen, NEURAL[p], 2, "seed=4");
        g_auto(Fitted) other = train(kitchen, NEURAL[p], 2, "seed=5");
        assert_true(same_weights(&first, &again));
        assert_false(same_weights(&first, &other));
    }
}

static void check_plans_are_sound(const Fitted *fitted, const Kitchen *kitchen, int horizon) {
    g_autoptr(GArray) plans = plans_new(fitted, query_of(kitchen, 0, horizon, 3));
    assert_in_range(plans->len, 1, 3);
    double total = 0;
    for (guint i = 0; i < plans->len; i++) {
        const Plan *plan = &g_array_index(plans, Plan, i);
        assert_int_equal(plan->horizon, horizon);
        for (int t = 0; t < horizon; t++)
            assert_in_range(plan->steps[t], 0, kitchen->shown.steps - 1);
        total += plan->probability;
    }
    assert_near(total, 0.5, 0.5001);
}

static void check_scores_are_finite(const Fitted *fitted, const Kitchen *kitchen, int count) {
    Observation observations[OBSERVATIONS];
    float scores[OBSERVATIONS * OBSERVATIONS];
    for (int i = 0; i < count; i++)
        observations[i] = demonstrations_observation(&kitchen->shown, i);
    assert_ok(fitted->kind->score_transitions(fitted->planner, observations, count,
                                              (Matrix){count, count, scores}, &error));
    for (int i = 0; i < count * count; i++)
        assert_true(isfinite(scores[i]));
    if (fitted->kind->score_as_published)
        assert_ok(fitted->kind->score_as_published(fitted->planner, observations, count,
                                                   (Matrix){count, count, scores}, &error));
}

static void check_answers_are_sound(const Fitted *fitted, const Kitchen *kitchen) {
    if (fitted->kind->plan) {
        check_plans_are_sound(fitted, kitchen, 1);
        check_plans_are_sound(fitted, kitchen, LIMIT_HORIZON);
    }
    for (int count = 2; fitted->kind->score_transitions && count <= OBSERVATIONS; count++)
        check_scores_are_finite(fitted, kitchen, count);
}

TEST(one_step_in_a_scene_that_never_changes_is_enough_to_train) {
    g_autoptr(Kitchen) kitchen = kitchen_new(1, 1, false);
    memset(kitchen->rows.data, 0, matrix_size(kitchen->rows) * sizeof(float));
    memset(kitchen->shown.states.data, 0, matrix_size(kitchen->shown.states) * sizeof(float));
    for (int i = 0; i < kitchen->shown.count; i++)
        kitchen->shown.actions[i].step = 0;
    kitchen->shown.steps = kitchen->problem.shortest = kitchen->problem.longest = 1;
    for (size_t p = 0; p < G_N_ELEMENTS(NEURAL); p++) {
        g_auto(Fitted) fitted = train(kitchen, NEURAL[p], 3, "");
        check_answers_are_sound(&fitted, kitchen);
    }
}

TEST(damaged_weights_are_refused_or_still_give_numbers) {
    g_autoptr(Kitchen) kitchen = kitchen_new(8, 1, false);
    for (size_t p = 0; p < G_N_ELEMENTS(NEURAL); p++) {
        g_auto(Fitted) fitted = train(kitchen, NEURAL[p], 1, "");
        Matrix axes = tensors_find(fitted.tensors, "sight.axes");
        for (size_t i = 0; i < matrix_size(axes); i++)
            axes.data[i] = 3e38F;
        check_answers_are_sound(&fitted, kitchen);

        g_autofree const char **names = tensors_names_new(fitted.tensors);
        const char *name = text_of("%s", names[0]);
        assert_ok(tensors_put_copy(fitted.tensors, name, kitchen->rows, &error));
        PlannerModel model = {fitted.tensors, kitchen->settings, &kitchen->shown};
        assert_fails(NEURAL[p]->load(&model, &error), name);
    }
}

static int stop_in_training(void *user G_GNUC_UNUSED, const char *stage, double done,
                            double total G_GNUC_UNUSED) {
    return strstr(stage, "planner") && done >= 2;
}

TEST(training_can_be_cancelled) {
    for (size_t p = 0; p < G_N_ELEMENTS(NEURAL); p++) {
        g_autoptr(Kitchen) kitchen = kitchen_new(8, 1, false);
        g_autoptr(Tensors) tensors = tensors_new();
        g_autoptr(json_t) curves = json_array();
        kitchen->job.progress = stop_in_training;
        set_updates(kitchen, NEURAL[p], 20, "");
        assert_fails(NEURAL[p]->train(&kitchen->problem, tensors, curves, &error), "cancel");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ext_mgail_follows_the_goal),
        cmocka_unit_test(int_mgail_follows_the_goal),
        cmocka_unit_test(the_context_can_come_from_pixels_alone),
        cmocka_unit_test(a_planner_that_looks_at_pixels_asks_for_a_picture),
        cmocka_unit_test(ddn_and_upn_follow_the_goal),
        cmocka_unit_test(causal_infogan_walks_without_knowing_the_steps),
        cmocka_unit_test(each_ablation_leaves_out_its_part),
        cmocka_unit_test(the_seed_alone_decides_the_weights),
        cmocka_unit_test(one_step_in_a_scene_that_never_changes_is_enough_to_train),
        cmocka_unit_test(damaged_weights_are_refused_or_still_give_numbers),
        cmocka_unit_test(training_can_be_cancelled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
