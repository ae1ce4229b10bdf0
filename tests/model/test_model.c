/* The step model under the user's word, on made-up takes. */
#include "model/decode.h"
#include "model/fit.h"
#include "support/takes.h"

#include <math.h>
#include <string.h>

enum { MOST = 8, STEPS = 4 };

typedef struct {
    int count;
    Matrix features[MOST];
    Constraints said[MOST];
    Labelling found[MOST];
    StepModel model;
} Takes;

static void takes_clear(Takes *takes) {
    for (int i = 0; i < takes->count; i++) {
        matrix_clear(&takes->features[i]);
        constraints_clear(&takes->said[i]);
        labelling_clear(&takes->found[i]);
    }
    step_model_clear(&takes->model);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Takes, takes_clear)

static int add_take(Takes *takes, const char *script) {
    int i = takes->count++;
    takes->features[i] = take_new(script, i + 1);
    assert_ok(labelling_alloc(&takes->found[i], takes->features[i].rows, &error));
    return i;
}

static void add_mark(Constraints *said, int row, int step) {
    Mark mark = {row, step};
    said->marks = said->marks ? said->marks : g_array_new(false, false, sizeof mark);
    g_array_append_val(said->marks, mark);
}

static void add_to_transcript(Constraints *said, int step) {
    said->transcript = said->transcript ? said->transcript : g_array_new(false, false, sizeof step);
    g_array_append_val(said->transcript, step);
}

static void fit(Takes *takes) {
    FitProblem problem = {takes->count, takes->features,       STEPS,
                          takes->said,  .effort = FIT_IN_FULL, &(Job){0}};
    assert_ok(step_model_fit(&takes->model, problem, takes->found, &error));
}

/* A letter for each segment, and `pause` for background. */
static const char *spell(const Labelling *labelling, const char *pause) {
    const char *word = "";
    for (int row = 0; row < labelling->rows; row++)
        if (row == 0 || labelling->step[row] != labelling->step[row - 1])
            word = labelling->step[row] < 0 ? text_of("%s%s", word, pause)
                                            : text_of("%s%c", word, 'A' + labelling->step[row]);
    return word;
}

static const char *const SCRIPTS[] = {"ABCD", "ACBD", "DCAB", "ABCBD", "BADC"};

/* A mark in the middle of each step of the first take. */
static void fit_to_marks(Takes *takes) {
    for (size_t i = 0; i < G_N_ELEMENTS(SCRIPTS); i++)
        add_take(takes, SCRIPTS[i]);
    for (int step = 0; step < STEPS; step++)
        add_mark(&takes->said[0], (2 * step + 1) * takes->features[0].rows / (2 * STEPS), step);
    fit(takes);
}

static Labelling decoded(const Takes *takes, Matrix features, const Constraints *said) {
    Labelling found = {0};
    Recording recording = {"new", .features = features};
    assert_ok(decode_recording(&found, &takes->model, &recording, said, usual_inference(),
                               &(Job){0}, &error));
    return found;
}

TEST(one_mark_a_step_teaches_every_recording) {
    g_auto(Takes) takes = {0};
    fit_to_marks(&takes);
    for (int i = 0; i < takes.count; i++)
        assert_string_equal(spell(&takes.found[i], "?"), SCRIPTS[i]);
}

TEST(transcripts_teach_a_recording_that_has_none) {
    g_auto(Takes) takes = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(SCRIPTS); i++)
        for (const char *letter = SCRIPTS[add_take(&takes, SCRIPTS[i])]; i > 0 && *letter; letter++)
            add_to_transcript(&takes.said[i], *letter - 'A');
    fit(&takes);
    assert_string_equal(spell(&takes.found[0], "?"), SCRIPTS[0]);
    g_auto(Matrix) take = take_new("CADB", 0);
    g_auto(Labelling) found = decoded(&takes, take, NULL);
    for (int row = 0; row < take.rows; row++)
        if (row % STEP_ROWS > 1 && row % STEP_ROWS < STEP_ROWS - 2)
            assert_int_equal(found.step[row], "CADB"[row / STEP_ROWS] - 'A');
}

/* Whatever is said, however much against the evidence. */
TEST(the_users_word_always_holds) {
    g_auto(Takes) takes = {0};
    fit_to_marks(&takes);
    g_auto(Matrix) take = take_new("ABCDABCD", 0);
    for (int seed = 0; seed < 60; seed++) {
        Random random = random_seeded((uint64_t)seed, 0);
        g_auto(Constraints) said = {.every = seed % 3 == 1};
        assert_ok(labelling_alloc(&said.given, take.rows, &error));
        const char *order = "";
        int step = 0;
        for (int row = (int)random_below(&random, 9); row < take.rows;) {
            step = (step + 1 + (int)random_below(&random, STEPS - 1)) % STEPS;
            order = text_of("%s%c", order, 'A' + step);
            int rows = (int)random_below(&random, 2) ? 0 : 1 + (int)random_below(&random, 20);
            if (rows == 0 || !said.marks)
                add_mark(&said, row++, step);
            for (; rows > 0 && row < take.rows; rows--)
                said.given.step[row++] = step;
            if (seed % 3 == 2)
                add_to_transcript(&said, step);
            row += (int)random_below(&random, seed % 2 ? 3 : 60);
        }
        g_auto(Labelling) found = decoded(&takes, take, &said);
        for (int row = 0; row < take.rows; row++)
            assert_true(said.given.step[row] == ROW_UNKNOWN ||
                        said.given.step[row] == found.step[row]);
        for (guint i = 0; i < said.marks->len; i++) {
            Mark mark = g_array_index(said.marks, Mark, i);
            assert_int_equal(found.step[mark.row], mark.step);
        }
        if (seed % 3)
            assert_string_equal(spell(&found, ""), order);
    }
}

TEST(a_blank_or_unrelated_recording_is_background) {
    g_auto(Takes) takes = {0};
    fit_to_marks(&takes);
    Random random = random_seeded(1, 0);
    g_auto(Matrix) unrelated = random_matrix(&random, 4 * STEP_ROWS, TAKE_COLUMNS), blank = {0};
    assert_ok(matrix_alloc(&blank, unrelated.rows, unrelated.cols, &error));
    for (size_t i = 0; i < matrix_size(blank); i++) {
        blank.data[i] = 3 * unrelated.data[i % TAKE_COLUMNS];
        unrelated.data[i] += i < TAKE_COLUMNS ? 0 : blank.data[i];
    }
    g_auto(Labelling) of_blank = decoded(&takes, blank, NULL);
    g_auto(Labelling) of_unrelated = decoded(&takes, unrelated, NULL);
    assert_string_equal(spell(&of_blank, "?"), "?");
    assert_string_equal(spell(&of_unrelated, "?"), "?");
}

TEST(a_blurred_step_is_less_sure) {
    g_auto(Takes) takes = {0};
    fit_to_marks(&takes);
    g_auto(Matrix) take = take_new("ABCD", 0), other = take_new("ACBD", 0);
    g_auto(Labelling) clear = decoded(&takes, take, NULL);
    for (size_t i = 0; i < matrix_size(take); i++)
        take.data[i] = (take.data[i] + other.data[i]) / 2;
    g_auto(Labelling) blurred = decoded(&takes, take, NULL);
    int second = 3 * STEP_ROWS / 2;
    assert_true(clear.confidence[second] > 0.7);
    assert_true(blurred.confidence[second] < clear.confidence[second] - 0.15);
}

TEST(the_offset_makes_confidences_come_true) {
    g_autoptr(GArray) outcomes = g_array_new(false, false, sizeof(Outcome));
    Guess sure = {.cues = {[CUE_ONE] = 1, [CUE_MARGIN] = 2}};
    assert_near(calibration_offset(outcomes), 0, 0);
    for (int i = 0; i < 2000; i++) {
        Outcome outcome = {sure, i % 5 < 2};
        g_array_append_val(outcomes, outcome);
    }
    assert_true(guess_confidence(&sure, 0) > 0.7);
    assert_near(guess_confidence(&sure, calibration_offset(outcomes)), 0.4, 0.03);
}

TEST(a_stored_model_decodes_alike_under_other_numbers) {
    g_auto(Takes) takes = {0}, loaded = {0};
    fit_to_marks(&takes);
    g_autoptr(Tensors) tensors = tensors_new();
    const int becomes[STEPS] = {2, 0, 3, 1};
    assert_ok(step_model_save(&takes.model, tensors, &error));
    assert_ok(step_model_load(&loaded.model, tensors, TAKE_COLUMNS, &error));
    assert_ok(step_model_renumber(&loaded.model, becomes, STEPS, &error));
    g_auto(Matrix) take = take_new("BDCA", 9);
    g_auto(Labelling) before = decoded(&takes, take, NULL), after = decoded(&loaded, take, NULL);
    for (int row = 0; row < take.rows; row++) {
        assert_int_equal(after.step[row], becomes[before.step[row]]);
        assert_near(after.confidence[row], before.confidence[row], 1e-3);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_mark_a_step_teaches_every_recording),
        cmocka_unit_test(transcripts_teach_a_recording_that_has_none),
        cmocka_unit_test(the_users_word_always_holds),
        cmocka_unit_test(a_blank_or_unrelated_recording_is_background),
        cmocka_unit_test(a_blurred_step_is_less_sure),
        cmocka_unit_test(the_offset_makes_confidences_come_true),
        cmocka_unit_test(a_stored_model_decodes_alike_under_other_numbers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
