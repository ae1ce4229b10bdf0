#include "support/takes.h"

#include "learn/loops/folding.h"
#include "learn/loops/lone.h"
#include "learn/loops/recurrence.h"
#include "support/segment_rows.h"

#include <string.h>

/* A step is done the same way each time, where take_new gives it other noise. */
static Matrix exact_take_new(const char *script) {
    g_auto(Matrix) steps = take_new("ABCDEFG", 0), take = take_new(script, 0);
    for (int at = 0; script[at]; at++)
        if (script[at] != '.')
            memcpy(matrix_row(take, at * STEP_ROWS),
                   matrix_row(steps, (script[at] - 'A') * STEP_ROWS),
                   sizeof(float) * STEP_ROWS * TAKE_COLUMNS);
    return matrix_steal(&take);
}

static GPtrArray *found_in(const char *script, RepeatKind kind) {
    g_auto(Matrix) take = kind == REPEATS_CLOSELY ? exact_take_new(script) : take_new(script, 0);
    GPtrArray *found = NULL;
    assert_ok(found = recurrences_new(take, kind, &error));
    return found;
}

static void assert_starts(const GArray *starts, int first_step, int steps, int count, int within) {
    assert_int_equal(starts->len, count + 1);
    for (int i = 0; i <= count; i++)
        assert_near(g_array_index(starts, int, i), (first_step + i * steps) * STEP_ROWS, within);
}

TEST(repetitions_are_found_where_they_start) {
    g_autoptr(GPtrArray) close = found_in("ABCBCBCBCDEFEFG", REPEATS_CLOSELY);
    assert_int_equal(close->len, 2);
    assert_starts(close->pdata[0], 1, 2, 4, STEP_ROWS / 4);
    assert_starts(close->pdata[1], 10, 2, 2, STEP_ROWS / 4);
    g_autoptr(GPtrArray) loose = found_in("ABCDBCDBCDE", REPEATS_LOOSELY);
    assert_int_equal(loose->len, 1);
    assert_starts(loose->pdata[0], 1, 3, 3, STEP_ROWS / 2);
}

TEST(a_pause_or_a_step_that_comes_back_is_no_repetition) {
    static const char *const scripts[] = {"ABCDEFG", "AB....CD", "ABCDAEF", "A"};
    for (size_t i = 0; i < G_N_ELEMENTS(scripts) * 2; i++) {
        g_autoptr(GPtrArray) found = found_in(scripts[i / 2], i % 2);
        assert_int_equal(found->len, 0);
    }
}

/* The search is played by an equal split of each folded recording into its seven steps. */
TEST(each_repetition_gets_the_states_of_its_own_loop) {
    enum { TAKES = 3, STATES = 7 };
    static const char *const scripts[TAKES] = {"ABCBCBCDEFEFG", "ABCBCDEFEFEFG", "ABCDEFEFG"};
    Matrix features[TAKES] = {0};
    Labelling labellings[TAKES] = {0};
    for (int i = 0; i < TAKES; i++) {
        features[i] = exact_take_new(scripts[i]);
        assert_ok(labelling_alloc(&labellings[i], features[i].rows, &error));
    }
    SegmentProblem problem = {TAKES, features, TAKE_RATE, STATES, .job = &(Job){0}};
    g_auto(Folding) folding = {0};
    assert_ok(folding_find(&folding, &problem, STATES, &error));
    folding_shorten(&folding, labellings);
    for (int i = 0; i < TAKES; i++) {
        assert_near(folding_problem(&folding, problem).features[i].rows, STATES * STEP_ROWS, 8);
        for (int row = 0; row < labellings[i].rows; row++)
            labellings[i].step[row] = row * STATES / labellings[i].rows;
    }
    folding_restore(&folding, &problem, labellings);
    for (int i = 0; i < TAKES; i++) {
        assert_int_equal(labellings[i].rows, features[i].rows);
        for (int at = 0; scripts[i][at]; at++) {
            int own = scripts[i][at] - 'A',
                got = labellings[i].step[at * STEP_ROWS + STEP_ROWS / 2];
            /* The last take does not repeat the first loop, which is left to the step model. */
            if (i == 2 && (own == 1 || own == 2))
                assert_int_equal(got, ROW_UNKNOWN);
            else
                assert_int_equal(got, own);
        }
        labelling_clear(&labellings[i]);
        matrix_clear(&features[i]);
    }
}

TEST(a_guess_of_a_lone_loop_is_cut_where_it_starts_again) {
    g_autoptr(GPtrArray) recordings = recordings_new();
    Recording *take = recording_new("take", "take.npy", RECORDING_TABLE);
    take->features = take_new("ABBBBC", 0);
    take->rate = TAKE_RATE;
    take->end = 36;
    g_ptr_array_add(recordings, take);
    g_autoptr(TaskGraph) graph = task_graph_new();
    g_auto(Loop) loop = loop_new();
    int step = task_graph_add_step(graph, "B");
    g_array_append_val(loop.steps, step);
    task_graph_add_loop(graph, &loop);
    g_autoptr(Segments) examples = segments_spelled("BBB", NAN), guesses = segments_new();
    assert_ok(segments_add(guesses, (Segment){"take", 6, 30, "B", 0.5}, &error));
    assert_ok(lone_loops_cut(guesses, recordings, graph, examples, &error));
    assert_int_equal(guesses->count, 4);
    for (int i = 0; i < 4; i++) {
        assert_near(guesses->rows[i].start, 6 + 6 * i, 0.6);
        assert_near(guesses->rows[i].end, i < 3 ? guesses->rows[i + 1].start : 30, 1e-9);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(repetitions_are_found_where_they_start),
        cmocka_unit_test(a_pause_or_a_step_that_comes_back_is_no_repetition),
        cmocka_unit_test(each_repetition_gets_the_states_of_its_own_loop),
        cmocka_unit_test(a_guess_of_a_lone_loop_is_cut_where_it_starts_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
