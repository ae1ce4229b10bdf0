/* The default method, its choice of a number of steps, and its verdict, on made-up takes. */
#include "learn/assess.h"
#include "learn/learn.h"
#include "learn/step_count.h"
#include "math/linear.h"
#include "math/smooth.h"
#include "model/decode.h"
#include "support/planted.h"
#include "support/takes.h"

#include <math.h>
#include <string.h>

enum { MOST = 12 };

typedef struct {
    Job job;
    Settings *settings;
    SegmentProblem problem;
    Matrix features[MOST];
    Constraints said[MOST];
    int named;
    Labelling found[MOST];
    Tensors *model;
} Case;

static void case_free(Case *one) {
    for (int i = 0; i < MOST; i++) {
        matrix_clear(&one->features[i]);
        constraints_clear(&one->said[i]);
        labelling_clear(&one->found[i]);
    }
    settings_free(one->settings);
    tensors_free(one->model);
    g_free(one);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Case, case_free)

/* A take for each word of the scripts. */
static Case *case_new(const char *scripts, int states) {
    Case *one = g_new0(Case, 1);
    g_auto(GStrv) words = g_strsplit(scripts, " ", -1);
    int count = (int)g_strv_length(words);
    for (int i = 0; i < count; i++)
        one->features[i] = take_new(words[i], i + 1);
    one->settings = learn_settings_of("{}");
    one->model = tensors_new();
    one->problem =
        (SegmentProblem){count, one->features, TAKE_RATE, states, NULL, one->settings, &one->job};
    return one;
}

static void fit(Case *one) {
    g_autoptr(GPtrArray) recordings = recordings_new();
    for (int i = 0; i < one->problem.count; i++) {
        Recording *recording = recording_new(text_of("take-%d", i + 1), "", RECORDING_TABLE);
        g_ptr_array_add(recordings, recording);
        recording->rate = TAKE_RATE;
        assert_ok(matrix_copy(&recording->features, one->features[i], &error));
    }
    g_auto(Learned) learned = {0};
    settings_put(one->settings, "steps", text_of("%d", one->problem.states));
    assert_ok(learn_steps(recordings, (Knowledge){one->named, one->problem.constraints},
                          one->settings, &one->job, one->model, &learned, &error));
    for (int i = 0; i < one->problem.count; i++) {
        labelling_clear(&one->found[i]);
        one->found[i] = learned.labellings[i];
        learned.labellings[i] = (Labelling){0};
    }
}

/* A letter for each segment, and '?' for background. letters has one for each state, or 0 where
 * the state is to get the next that is free. */
static const char *spell(const Labelling *labelling, char *letters, int *used) {
    const char *word = "";
    for (int row = 0; row < labelling->rows; row++) {
        int step = labelling->step[row];
        if (step >= 0 && !letters[step])
            letters[step] = (char)('A' + (*used)++);
        if (row == 0 || step != labelling->step[row - 1])
            word = text_of("%s%c", word, step < 0 ? '?' : letters[step]);
    }
    return word;
}

static const char *spell_all(const Case *one) {
    char letters[26] = {0};
    int used = 0;
    const char *words = spell(&one->found[0], letters, &used);
    for (int i = 1; i < one->problem.count; i++)
        words = text_of("%s %s", words, spell(&one->found[i], letters, &used));
    return words;
}

static const char *spell_new_take(const Case *one, const char *script) {
    char letters[26] = {0};
    int used = 0;
    spell(&one->found[0], letters, &used);
    g_auto(Matrix) take = take_new(script, 0);
    for (size_t i = 0; i < matrix_size(take); i++) /* other footage differs more than steps do */
        take.data[i] *= script[i / (STEP_ROWS * TAKE_COLUMNS)] == '?' ? 2 : 1;
    g_auto(Labelling) found = {0};
    g_auto(StepModel) model = {0};
    Recording recording = {(char *)script, .features = take};
    assert_ok(step_model_load(&model, one->model, take.cols, &error));
    assert_ok(
        decode_recording(&found, &model, &recording, NULL, usual_inference(), &(Job){0}, &error));
    return spell(&found, letters, &used);
}

static json_t *verdict_new(const Case *one) {
    const char *names[MOST];
    for (int i = 0; i < MOST; i++)
        names[i] = text_of("take-%d", i + 1);
    json_t *verdict = NULL;
    assert_ok(verdict = assess_steps(&one->problem, one->found, names, &error));
    return verdict;
}

static const char *first_warning(const json_t *verdict) {
    const char *text = json_string_value(json_array_get(json_object_get(verdict, "warnings"), 0));
    return text ? text : "";
}

TEST(steps_may_swap_repeat_and_be_skipped) {
    const char *const cases[] = {
        "ABCDE ABCDE ABCDE",
        "ABCDE ACBDE ABCDE ABCDE ACBDE ABCDE ACBDE ABCDE",
        "ABCDE ABCDE ABCED ABCDE ABCED ABCDE",
        "ABCDE ABDE ABCDE ABCBCDE ABCDE ACDE",
        "ABCDE EDCBA CAEBD BDAEC DEBCA CBADE",
        "ABCDE ABDE ABDE ABCDE ABDE ABDE",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Case) one = case_new(cases[i], 5);
        fit(one);
        assert_string_equal(spell_all(one), cases[i]);
    }
}

TEST(pauses_move_no_step) {
    g_autoptr(Case) one = case_new("A...BCD ABCD... AB..C.D ABCD ABC...D", 4);
    fit(one);
    assert_string_equal(spell_all(one), "ABCD ABCD ABCD ABCD ABCD");
}

TEST(unrelated_stretches_are_background) {
    const char *scripts = "ABCD ABCD AB?CD ABCD ABCD";
    g_autoptr(Case) one = case_new(scripts, 4);
    fit(one);
    assert_string_equal(spell_all(one), scripts);
    assert_string_equal(spell_new_take(one, "?ABC?D"), "?ABC?D");
}

TEST(a_new_recording_is_read_on_its_own_evidence) {
    g_autoptr(Case) one = case_new("ABCDE ABCDE ABCDE ABCDE", 5);
    fit(one);
    const char *const scripts[] = {"ABCDE", "ABDE", "ADCBE", "ABCBCDE", "CD", "D"};
    for (size_t i = 0; i < G_N_ELEMENTS(scripts); i++)
        assert_string_equal(spell_new_take(one, scripts[i]), scripts[i]);
}

TEST(the_result_does_not_depend_on_the_threads) {
    g_autoptr(Case) one = case_new("ABCD DCBA CADB BDAC", 6);
    g_autoptr(Case) other = case_new("ABCD DCBA CADB BDAC", 6);
    other->job.threads = 3;
    fit(one);
    fit(other);
    for (int i = 0; i < 4; i++) {
        assert_memory_equal(one->found[i].step, other->found[i].step,
                            one->found[i].rows * sizeof(int));
        assert_memory_equal(one->found[i].confidence, other->found[i].confidence,
                            one->found[i].rows * sizeof(float));
    }
}

/* Six states for four steps leave choices that anything could tip. */
TEST(the_result_does_not_depend_on_the_order_of_the_recordings) {
    g_autoptr(Case) one = case_new("ABCD DCBA CADB BDAC ABCAD", 6);
    g_autoptr(Case) other = case_new("A A A A A", 6);
    for (int i = 0; i < 5; i++) {
        matrix_clear(&other->features[4 - i]);
        assert_ok(matrix_copy(&other->features[4 - i], one->features[i], &error));
    }
    fit(one);
    fit(other);
    for (int i = 0; i < 5; i++) {
        assert_memory_equal(one->found[i].step, other->found[4 - i].step,
                            one->found[i].rows * sizeof(int));
        assert_memory_equal(one->found[i].confidence, other->found[4 - i].confidence,
                            one->found[i].rows * sizeof(float));
    }
}

/* Labels the middle of each letter of the first take that has a digit, or '-' for background. */
static void label_first(Case *one, const char *marks, int margin) {
    matrix_clear(&one->features[0]);
    one->features[0] = take_new("ABCD", 0);
    assert_ok(labelling_alloc(&one->said[0].given, 4 * STEP_ROWS, &error));
    for (int row = 0; row < 4 * STEP_ROWS; row++) {
        char mark = marks[row / STEP_ROWS];
        if (mark != ' ' && row % STEP_ROWS >= margin && row % STEP_ROWS < STEP_ROWS - margin)
            one->said[0].given.step[row] = mark == '-' ? ROW_BACKGROUND : mark - '0';
        one->named = MAX(one->named, mark - '0' + 1);
    }
    one->problem.constraints = one->said;
}

TEST(labels_are_kept_and_carried_to_the_other_recordings) {
    const struct {
        const char *scripts, *marks;
        int states, margin;
        const char *second; /* the states of the second take, from 'a' */
    } cases[] = {
        {"ABCD ABCD ABCD ABCD", "2031", 4, 0, "cadb"},
        {"ABCD DBAC CADB BDCA", "2031", 4, 0, "bacd"},
        {"ABCD ABCD ABCD ABCD", "0-12", 3, 0, "a?bc"},
        {"ABCD ABCD ABCD ABCD", "0011", 2, 0, "ab"},
        {"ABCD ABCD ABCD ABCD", "2 01", 4, 8, "cdab"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Case) one = case_new(cases[i].scripts, cases[i].states);
        label_first(one, cases[i].marks, cases[i].margin);
        fit(one);
        for (int row = 0; row < one->said[0].given.rows; row++)
            if (one->said[0].given.step[row] != ROW_UNKNOWN)
                assert_int_equal(one->found[0].step[row], one->said[0].given.step[row]);
        assert_string_equal(spell(&one->found[1], (char[]){"abcd"}, &(int){0}), cases[i].second);
    }
}

TEST(where_features_say_nothing_the_labelled_timeline_is_followed) {
    g_autoptr(Case) one = case_new("ABCD ABCD ABCD ABCD ABCD", 3);
    label_first(one, "2201", 0);
    Random random = random_seeded(1, 0);
    for (int i = 0; i < one->problem.count; i++)
        for (size_t at = 0; at < matrix_size(one->features[i]); at++)
            one->features[i].data[at] = (float)random_normal(&random);
    fit(one);
    const Labelling *found = &one->found[1];
    for (int quarter = 0; quarter < 4; quarter++)
        assert_int_equal(found->step[(2 * quarter + 1) * found->rows / 8], "2201"[quarter] - '0');
}

TEST(the_number_of_clear_steps_is_found) {
    const struct {
        const char *scripts;
        int steps;
    } cases[] = {
        {"ABC ABC ABC ABC", 3},
        {"ABCDEFG ABCDEFG ABCDEFG ABCDEFG", 7},
        {"ABCDE EDCBA CAEBD BDAEC", 5},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Case) one = case_new(cases[i].scripts, 0);
        g_autoptr(json_t) choice = NULL;
        int states = 0;
        assert_ok(step_count_choose(&one->problem, &states, &choice, &error));
        assert_int_equal(states, cases[i].steps);
        assert_int_equal(json_get_number(choice, "chosen"), states);
    }
}

TEST(smooth_noise_is_no_better_than_chance) {
    for (int seed = 0; seed < 3; seed++) {
        g_autoptr(Case) one = case_new("ABCDE ABCDE ABCDE ABCDE ABCDE ABCDE", 4);
        Random random = random_seeded((uint64_t)seed, 0);
        for (int i = 0; i < one->problem.count; i++) {
            g_auto(Matrix) noise = random_matrix(&random, one->features[i].rows, TAKE_COLUMNS);
            smooth_rows(one->features[i], noise, 3.0F * (float)(seed + 1));
        }
        fit(one);
        g_autoptr(json_t) verdict = verdict_new(one);
        assert_true(json_is_false(json_object_get(verdict, "reliable")));
        assert_contains(first_warning(verdict), "no better than chance");
    }
}

TEST(real_steps_get_no_warning_and_the_fullest_recording_is_next_to_label) {
    g_autoptr(Case) one = case_new("ABCE ABDE ABCDE ACDE BCDE", 5);
    fit(one);
    g_autoptr(json_t) verdict = verdict_new(one);
    assert_true(json_is_true(json_object_get(verdict, "reliable")));
    assert_string_equal(first_warning(verdict), "");
    assert_string_equal(json_get_text(verdict, "label_next"), "take-3");
}

TEST(clear_steps_in_a_few_features_are_reliable) {
    for (int seed = 0; seed < 8; seed++) {
        g_autoptr(Case) one = case_new("A A A A", 3);
        Random random = random_seeded((uint64_t)seed, 0);
        g_auto(Matrix) means = random_matrix(&random, 3, 6);
        for (int i = 0; i < one->problem.count; i++) {
            matrix_clear(&one->features[i]);
            Matrix take = one->features[i] = random_matrix(&random, 90, means.cols);
            for (int row = 0; row < take.rows; row++)
                vector_add_scaled(matrix_row(take, row), 8,
                                  matrix_row(means, (row >= 30 + 3 * i) + (row >= 50 + 5 * i)),
                                  take.cols);
        }
        fit(one);
        g_autoptr(json_t) verdict = verdict_new(one);
        assert_string_equal(first_warning(verdict), "");
    }
}

TEST(a_labelled_recording_is_no_outlier) {
    g_autoptr(Case) one = case_new("ABCD ABCD ABCD ABCD ABCD ABCD", 4);
    label_first(one, "0123", 0);
    matrix_clear(&one->features[0]);
    one->features[0] = take_new("EFGH", 0);
    fit(one);
    g_autoptr(json_t) verdict = verdict_new(one);
    assert_int_equal(json_array_size(json_object_get(verdict, "outliers")), 0);
}

TEST(a_recording_of_another_task_is_pointed_out) {
    g_autoptr(Case) one = case_new("ABCD ABCD ABCD EFGH ABCD ABCD", 4);
    fit(one);
    g_autoptr(json_t) verdict = verdict_new(one);
    assert_int_equal(json_array_size(json_object_get(verdict, "outliers")), 1);
    assert_contains(first_warning(verdict), "'take-4' does not look like");
}

TEST(steps_that_tell_two_groups_apart_get_a_warning) {
    g_autoptr(Case) one = case_new("AB AB AB CD CD CD", 4);
    for (int i = 0; i < one->problem.count; i++) {
        assert_ok(labelling_alloc(&one->found[i], one->features[i].rows, &error));
        for (int row = 0; row < one->found[i].rows; row++)
            one->found[i].step[row] = i / 3 * 2 + (row >= STEP_ROWS);
    }
    g_autoptr(json_t) verdict = verdict_new(one);
    assert_true(json_is_true(json_object_get(verdict, "follows_cameras")));
    assert_true(json_is_false(json_object_get(verdict, "reliable")));
}

TEST(tiny_and_constant_recordings_get_valid_steps) {
    for (int rows = 2; rows < 30; rows *= 3)
        for (int states = 1; states <= 2; states++) {
            g_autoptr(Case) one = case_new("A A", states);
            assert_ok(matrix_alloc(&one->features[0], rows, 1, &error));
            assert_ok(matrix_alloc(&one->features[1], 2 * rows, 1, &error));
            one->features[1].data[0] = (float)(states - 1);
            fit(one);
            for (int row = 0; row < rows; row++) {
                assert_in_range(one->found[0].step[row], 0, states - 1);
                assert_near(one->found[0].confidence[row], 0.5, 0.5);
            }
            g_autoptr(json_t) verdict = verdict_new(one), choice = NULL;
            assert_near(json_get_number(verdict, "accuracy"), 0.5, 0.5);
            assert_ok(step_count_choose(&one->problem, &(int){0}, &choice, &error));
            assert_in_range(json_get_number(choice, "chosen"), 2, rows);
        }
}

TEST(a_damaged_model_is_refused) {
    g_autoptr(Case) one = case_new("AB AB", 2);
    fit(one);
    g_auto(StepModel) narrow = {0}, broken = {0};
    assert_fails(step_model_load(&narrow, one->model, TAKE_COLUMNS - 1, &error), "does not fit");
    tensors_find(one->model, "steps.values").data[0] = NAN;
    assert_fails(step_model_load(&broken, one->model, TAKE_COLUMNS, &error), "damaged");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(steps_may_swap_repeat_and_be_skipped),
        cmocka_unit_test(pauses_move_no_step),
        cmocka_unit_test(unrelated_stretches_are_background),
        cmocka_unit_test(a_new_recording_is_read_on_its_own_evidence),
        cmocka_unit_test(the_result_does_not_depend_on_the_threads),
        cmocka_unit_test(the_result_does_not_depend_on_the_order_of_the_recordings),
        cmocka_unit_test(labels_are_kept_and_carried_to_the_other_recordings),
        cmocka_unit_test(where_features_say_nothing_the_labelled_timeline_is_followed),
        cmocka_unit_test(the_number_of_clear_steps_is_found),
        cmocka_unit_test(smooth_noise_is_no_better_than_chance),
        cmocka_unit_test(real_steps_get_no_warning_and_the_fullest_recording_is_next_to_label),
        cmocka_unit_test(clear_steps_in_a_few_features_are_reliable),
        cmocka_unit_test(a_labelled_recording_is_no_outlier),
        cmocka_unit_test(a_recording_of_another_task_is_pointed_out),
        cmocka_unit_test(steps_that_tell_two_groups_apart_get_a_warning),
        cmocka_unit_test(tiny_and_constant_recordings_get_valid_steps),
        cmocka_unit_test(a_damaged_model_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
