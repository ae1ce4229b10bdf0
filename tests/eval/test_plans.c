#include "eval/plan_protocol.h"
#include "eval/plans.h"
#include "support/segment_rows.h"
#include "support/support.h"

TEST(plans_are_scored_one_by_one_and_a_repeated_step_counts_once) {
    PlanTally tally = {0};
    plan_tally_add(&tally, (int[]){1, 2, 3}, 0.9, (int[]){1, 2, 3}, 3);
    plan_tally_add(&tally, (int[]){3, 2, 1}, 1, (int[]){1, 2, 3}, 3);
    plan_tally_add(&tally, (int[]){1, 1, 2}, 0.1, (int[]){1, 4, 4}, 3);
    g_autoptr(json_t) scores = plan_tally_to_json(tally);
    assert_near(json_get_number(scores, "success_rate"), 100.0 / 3, 1e-3);
    assert_near(json_get_number(scores, "accuracy"), 100.0 * 5 / 9, 1e-3);
    assert_near(json_get_number(scores, "miou"), 100 * (2 + 1.0 / 3) / 3, 1e-3);
    assert_near(json_get_number(scores, "probability"), 200.0 / 3, 1e-3);
    assert_near(json_get_number(scores, "calibration_error"), 100 * (0.9 + 0.1) / 3, 1e-3);
}

TEST(published_plans_get_their_published_scores) {
    const char *path = real_data("planning/crosstask/scored-plans.csv");
    g_auto(GStrv) cells = g_strsplit_set(contents_of(path), ",\n", -1);
    PlanTally tally = {0};
    for (guint first = 0, count = g_strv_length(cells); first + 6 <= count; first += 6) {
        int steps[6];
        for (int i = 0; i < 6; i++)
            steps[i] = (int)g_ascii_strtod(cells[first + i], NULL);
        plan_tally_add(&tally, steps, 0, steps + 3, 3);
    }
    g_autoptr(json_t) scores = plan_tally_to_json(tally);
    assert_near(json_get_number(scores, "success_rate"), 12.31, 0.005);
    assert_near(json_get_number(scores, "accuracy"), 39.71, 0.005);
    assert_near(json_get_number(scores, "miou"), 47.39, 0.005);
}

TEST(walks_count_misplaced_observations_and_pairs_in_order) {
    WalkTally tally = {0};
    walk_tally_add(&tally, (int[]){0, 1, 2}, 3);
    walk_tally_add(&tally, (int[]){1, 2, 0}, 3);
    walk_tally_add(&tally, (int[]){2, 1, 0}, 3);
    g_autoptr(json_t) scores = walk_tally_to_json(tally);
    assert_near(json_get_number(scores, "hamming"), 5.0 / 3, 1e-3);
    assert_near(json_get_number(scores, "pair_accuracy"), 100.0 * 4 / 9, 1e-3);
}

TEST(an_observation_is_shorter_when_the_steps_are_short) {
    g_autoptr(Segments) slow = segments_from("a 0 20 x; a 20 30 y");
    g_autoptr(Segments) quick = segments_from("a 0 1 x; a 1 2 y; a 2 90 background");
    double span = 0;
    assert_ok(plan_protocol_span(plan_protocol_named("pdpp"), slow, &span, &error));
    assert_near(span, 3, 0);
    assert_ok(plan_protocol_span(plan_protocol_named("mgail"), slow, &span, &error));
    assert_near(span, 2, 0);
    assert_ok(plan_protocol_span(plan_protocol_named("pdpp"), quick, &span, &error));
    assert_near(span, 0.6, 1e-9);
}

TEST(the_papers_split_takes_whole_recordings_from_each_task) {
    g_autoptr(GPtrArray) recordings = recordings_new();
    const char *text = "";
    for (int i = 0; i < 30; i++) {
        Recording *recording = recording_new(text_of("r%d", i), "", RECORDING_TABLE);
        recording->task = g_strdup(i % 3 ? "big" : "small");
        g_ptr_array_add(recordings, recording);
        text = text_of("%s%sr%d 0 1 first; r%d 1 2 %s", text, i ? "; " : "", i, i, recording->task);
    }
    g_autoptr(Segments) all = segments_from(text);
    const char *before = "";
    for (int seed = 0; seed < 5; seed++) {
        g_autoptr(Segments) rows =
            plan_protocol_training_rows(plan_protocol_named("mgail"), all, recordings, seed, NULL);
        int small = 0;
        for (int i = 0; i < rows->count; i++)
            small += g_str_equal(rows->rows[i].step, "small");
        assert_int_equal(rows->count, 2 * (14 + 7));
        assert_int_equal(small, 7);
        assert_string_not_equal(rows_text(rows), before);
        before = rows_text(rows);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plans_are_scored_one_by_one_and_a_repeated_step_counts_once),
        cmocka_unit_test(published_plans_get_their_published_scores),
        cmocka_unit_test(walks_count_misplaced_observations_and_pairs_in_order),
        cmocka_unit_test(an_observation_is_shorter_when_the_steps_are_short),
        cmocka_unit_test(the_papers_split_takes_whole_recordings_from_each_task),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
