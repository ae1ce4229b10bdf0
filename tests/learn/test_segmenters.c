/* Every segmenter but the HMM. */
#include "learn/learn.h"
#include "learn/segmenters/asot_plan.h"
#include "math/kmeans.h"
#include "math/linear.h"
#include "support/json_matrix.h"
#include "support/planted.h"

#include <math.h>
#include <stdlib.h>

static const Segmenter *const SEGMENTERS[] = {&graphcut_segmenter, &kmeans_segmenter,
                                              &subset_segmenter,   &asot_segmenter,
                                              &equal_segmenter,    &random_segmenter};
enum { SEEING = 4 }; /* the first ones look at the features */

typedef struct {
    Tensors *model;
    Labelling found[PLANTED_COUNT];
} Fitted;

static void fitted_clear(Fitted *fitted) {
    tensors_free(fitted->model);
    for (int i = 0; i < PLANTED_COUNT; i++)
        labelling_clear(&fitted->found[i]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fitted, fitted_clear)

static Fitted fitted_new(const Segmenter *segmenter, const Matrix *features, int count,
                         const Settings *settings, int threads) {
    Fitted fitted = {tensors_new()};
    for (int i = 0; i < count; i++)
        assert_ok(labelling_alloc(&fitted.found[i], features[i].rows, &error));
    Job job = {.threads = threads};
    SegmentProblem problem = {count, features, 1, PLANTED_STEPS, .settings = settings, .job = &job};
    assert_ok(segmenter->fit(&problem, fitted.model, fitted.found, &error));
    return fitted;
}

static Labelling applied(const Segmenter *segmenter, const Tensors *model, const Settings *settings,
                         int states, Matrix features) {
    Labelling labelling = {0};
    assert_ok(labelling_alloc(&labelling, features.rows, &error));
    assert_ok(segmenter->apply(model, settings, states, features, &labelling, &error));
    return labelling;
}

/* The share of rows that are right, with states named in their order of time. */
static double accuracy(const Fitted *fitted, const Planted *planted) {
    int order[PLANTED_STEPS], right = 0, rows = 0;
    states_by_mean_time(fitted->found, PLANTED_COUNT, PLANTED_STEPS, order);
    for (int i = 0; i < PLANTED_COUNT; i++)
        for (int t = 0; t < planted->truth[i].rows; t++, rows++)
            right += fitted->found[i].step[t] == order[planted->truth[i].step[t]];
    return (double)right / rows;
}

TEST(those_that_look_find_planted_steps_and_the_splits_do_not) {
    g_auto(Planted) planted = planted_new(0);
    g_autoptr(Settings) settings = learn_settings_of("{\"asot.updates\": 40}");
    for (size_t s = 0; s < G_N_ELEMENTS(SEGMENTERS); s++) {
        g_auto(Fitted) fitted =
            fitted_new(SEGMENTERS[s], planted.features, PLANTED_COUNT, settings, 1);
        assert_true(s < SEEING ? accuracy(&fitted, &planted) > 0.97
                               : accuracy(&fitted, &planted) < 0.9);
    }
    settings_put(settings, "graphcut.start", "cmeans");
    g_auto(Fitted) fitted =
        fitted_new(&graphcut_segmenter, planted.features, PLANTED_COUNT, settings, 1);
    assert_true(accuracy(&fitted, &planted) > 0.97);
    assert_int_equal(fitted.found[0].step[0], 0); /* numbered by time */
}

TEST(a_recording_that_comes_again_gets_the_same_steps_whatever_the_threads) {
    g_auto(Planted) planted = planted_new(2);
    g_autoptr(Settings) settings = learn_settings_of("{\"asot.updates\": 5}");
    for (size_t s = 0; s < G_N_ELEMENTS(SEGMENTERS); s++) {
        g_auto(Fitted) one = fitted_new(SEGMENTERS[s], planted.features, 3, settings, 1),
                       many = fitted_new(SEGMENTERS[s], planted.features, 3, settings, 3);
        g_auto(Labelling) again =
            applied(SEGMENTERS[s], one.model, settings, PLANTED_STEPS, planted.features[2]);
        assert_memory_equal(again.step, many.found[2].step, again.rows * sizeof(int));
        assert_memory_equal(again.confidence, many.found[2].confidence, again.rows * sizeof(float));
    }
}

TEST(constant_recordings_and_lone_rows_get_valid_steps) {
    float zeros[10] = {0};
    Matrix features[] = {{4, 2, zeros}, {5, 2, zeros}};
    g_autoptr(Settings) settings = learn_settings_of("{\"asot.updates\": 5}");
    for (size_t s = 0; s < G_N_ELEMENTS(SEGMENTERS); s++) {
        g_auto(Fitted) fitted = fitted_new(SEGMENTERS[s], features, 2, settings, 1);
        g_auto(Labelling) lone =
            applied(SEGMENTERS[s], fitted.model, settings, PLANTED_STEPS, (Matrix){1, 2, zeros});
        assert_in_range(lone.step[0], 0, PLANTED_STEPS - 1);
        assert_near(lone.confidence[0], 0.5, 0.5);
    }
}

TEST(a_missing_model_is_refused) {
    g_autoptr(Tensors) empty = tensors_new();
    g_autoptr(Settings) settings = learn_settings_of("{}");
    g_auto(Labelling) labelling = {0};
    assert_ok(labelling_alloc(&labelling, 1, &error));
    for (size_t s = 0; s < SEEING; s++)
        assert_fails(SEGMENTERS[s]->apply(empty, settings, 2, (Matrix){1, 1, (float[]){1}},
                                          &labelling, &error),
                     "learn it again");
}

enum { CUT_ROWS = 7, CUT_STATES = 3 };

static double energy(Matrix memberships, const int *steps, double change, double jump) {
    double sum = 0;
    for (int t = 0; t < CUT_ROWS; t++) {
        sum += 1 - matrix_row(memberships, t)[steps[t]];
        if (t && steps[t] != steps[t - 1])
            sum += change + jump * abs(steps[t] - steps[t - 1]) / CUT_STATES;
    }
    return sum;
}

TEST(the_cut_has_the_least_energy_of_all_labellings) {
    g_autoptr(Settings) settings = learn_settings_of(
        "{\"graphcut.change\": 0.1, \"graphcut.jump\": 0.3, \"graphcut.fuzziness\": 1.5}");
    Random random = random_seeded(1, 0);
    for (int round = 0; round < 30; round++) {
        g_auto(Matrix) rows = random_matrix(&random, CUT_ROWS, 3),
                       centres = random_matrix(&random, CUT_STATES, 3),
                       memberships = random_matrix(&random, CUT_ROWS, CUT_STATES);
        matrix_normalise_rows(rows, 1);
        matrix_normalise_rows(centres, 1);
        fuzzy_memberships(memberships, rows, centres, 1.5F);
        float length = (float)round / 5;
        g_autoptr(Tensors) model = tensors_new();
        tensors_take(model, "graphcut.centres", &centres);
        assert_ok(tensors_put_copy(model, "graphcut.step_rows", (Matrix){1, 1, &length}, &error));
        g_auto(Labelling) cut = applied(&graphcut_segmenter, model, settings, CUT_STATES, rows);

        double least = INFINITY;
        for (int code = 0; code < pow(CUT_STATES, CUT_ROWS); code++) {
            int steps[CUT_ROWS];
            for (int t = 0, rest = code; t < CUT_ROWS; t++, rest /= CUT_STATES)
                steps[t] = rest % CUT_STATES;
            least = fmin(least, energy(memberships, steps, 0.1 * length, 0.3 * length));
        }
        assert_near(energy(memberships, cut.step, 0.1 * length, 0.3 * length), least, 1e-4);
    }
}

TEST(asots_plan_matches_one_from_dense_matrices) {
    g_autoptr(json_t) given = parse_json(contents_of(fixture("asot.json")));
    g_auto(Matrix) likeness = json_matrix(given, "likeness"), wanted = json_matrix(given, "plan"),
                   options = json_matrix(given, "options"), plan = {0};
    const float *o = options.data;
    assert_ok(matrix_alloc(&plan, wanted.rows, wanted.cols, &error));
    assert_ok(asot_plan(plan, likeness, (AsotOptions){o[0], o[1], o[2], o[3], o[4]}, &error));
    for (size_t i = 0; i < matrix_size(plan); i++)
        assert_near(plan.data[i], wanted.data[i], 1e-3);
}

TEST(the_equal_split_is_in_order_and_the_random_one_has_each_step_in_one_piece) {
    g_auto(Planted) planted = planted_new(0);
    g_autoptr(Settings) settings = learn_settings_of("{}");
    Matrix features = planted.features[0];
    g_auto(Labelling) equal =
        applied(&equal_segmenter, NULL, settings, 3, matrix_rows(features, 0, 6));
    assert_memory_equal(equal.step, ((int[]){0, 0, 1, 1, 2, 2}), 6 * sizeof(int));

    int firsts = 0;
    for (int seed = 0; seed < 40; seed++) {
        settings_put(settings, "seed", text_of("%d", seed));
        g_auto(Labelling) drawn = applied(&random_segmenter, NULL, settings, 5, features);
        int finished = 0;
        for (int t = 1; t < drawn.rows; t++) {
            finished |= (drawn.step[t] != drawn.step[t - 1]) << drawn.step[t - 1];
            assert_false(finished >> drawn.step[t] & 1);
        }
        firsts |= 1 << drawn.step[0];
    }
    assert_int_equal(firsts, (1 << 5) - 1);
}

TEST(states_are_ordered_as_in_the_slides_sample) {
    int steps[] = {6, 2, 1, 3, 5, 1, 1, 1, 1, 6, 0, 4, 6, 1, 1, 3, 0, 4, 0, 4, 5, 5, 5, 1, 3,
                   2, 0, 4, 3, 6, 0, 1, 2, 4, 2, 3, 5, 4, 6, 2, 5, 1, 2, 4, 3, 2, 2, 3, 4, 1};
    int order[7];
    states_by_mean_time(&(Labelling){G_N_ELEMENTS(steps), steps}, 1, 7, order);
    assert_memory_equal(order, ((int[]){6, 1, 0, 5, 3, 4, 2}), sizeof order);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(those_that_look_find_planted_steps_and_the_splits_do_not),
        cmocka_unit_test(a_recording_that_comes_again_gets_the_same_steps_whatever_the_threads),
        cmocka_unit_test(constant_recordings_and_lone_rows_get_valid_steps),
        cmocka_unit_test(a_missing_model_is_refused),
        cmocka_unit_test(the_cut_has_the_least_energy_of_all_labellings),
        cmocka_unit_test(asots_plan_matches_one_from_dense_matrices),
        cmocka_unit_test(the_equal_split_is_in_order_and_the_random_one_has_each_step_in_one_piece),
        cmocka_unit_test(states_are_ordered_as_in_the_slides_sample),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
