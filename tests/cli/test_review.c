/* check, align, find, cycles and per-frame output, on takes whose steps are known. */
#include "support/takes.h"

#include "formats/npy.h"

#include <string.h>

static const json_t *deviations_of(const json_t *result, int recording) {
    return json_object_get(json_array_get(json_object_get(result, "recordings"), recording),
                           "deviations");
}

static const char *summary_of(const json_t *deviations) {
    const char *summary = "";
    size_t i = 0;
    json_t *each = NULL;
    json_array_foreach(deviations, i, each) {
        const char *step = json_get_text(each, "step");
        summary = text_of("%s%s %s %.0f; ", summary, json_get_text(each, "kind"), step ? step : "-",
                          json_get_number(each, "start"));
        assert_in_range((int)(100 * json_get_number(each, "confidence")), 50, 100);
    }
    return summary;
}

TEST(each_kind_of_deviation_is_found_with_its_step_and_time) {
    static const char *const cases[][2] = {
        {"ABCDE", ""},
        {"ABCED", ""},
        {"ACDE", "skipped step-2 6; "},
        {"BCDE", "skipped step-1 0; "},
        {"ACBDE", "out-of-order step-3 6; "},
        {"BCDEA", "out-of-order step-1 24; "},
        {"ABCBDE", "repeated step-2 18; "},
        {"AB?CDE", "unknown - 12; "},
        {"AB..CDE", "too-long step-2 6; "},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        take_file(text_of("new/%zu", i), cases[i][0], 0);
    Run checked = stepwise("check", five_steps(), scratch("new"), "--json");
    assert_int_equal(checked.status, 1);
    g_autoptr(json_t) result = parse_json(checked.out);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_string_equal(summary_of(deviations_of(result, (int)i)), cases[i][1]);
    assert_string_equal(json_get_text(json_array_get(deviations_of(result, 4), 0), "message"),
                        "step-3 at 00:06 came before step-2; 8 of 8 recordings do it after");
}

TEST(no_step_is_seen_in_an_unrelated_recording) {
    Random random = random_seeded(1, 0);
    g_auto(Matrix) noise = random_matrix(&random, 5 * STEP_ROWS, TAKE_COLUMNS);
    for (size_t i = 0; i < matrix_size(noise); i++)
        noise.data[i] *= 10;
    assert_ok(npy_write(scratch("noise.npy"), noise, &error));
    g_autoptr(json_t) result =
        parse_json(stepwise("check", five_steps(), scratch("noise.npy"), "--json").out);
    assert_string_equal(summary_of(deviations_of(result, 0)),
                        "skipped step-1 0; skipped step-2 0; skipped step-3 0; skipped step-4 0; "
                        "skipped step-5 0; unknown - 0; ");
}

TEST(a_faultless_recording_ends_with_status_0_and_a_fast_one_is_too_short) {
    const char *take = take_file("fine", "ABCDE", 20);
    assert_string_equal(assert_done(stepwise("check", five_steps(), take)).out, "fine: ok\n");
    assert_contains(stepwise("check", five_steps(), take, "--rate", "8", "--format", "csv").out,
                    "fine,too-short,step-3,");
    assert_refused(stepwise("check", five_steps(), take, "-o", scratch("x.pdf")), "html|csv|json");
}

TEST(an_order_that_few_demonstrations_show_is_no_rule_until_the_user_makes_it_one) {
    for (int i = 0; i < 4; i++)
        take_file(text_of("few/%d", i), "ABCDE", 30 + i);
    const char *few = scratch("from-few"), *take = take_file("swapped", "ACBDE", 0);
    assert_done(stepwise("learn", scratch("few"), "-o", few, "--steps", "5", "--rate", "4"));
    g_autoptr(json_t) result = parse_json(assert_done(stepwise("check", few, take, "--json")).out);
    const json_t *verdict = json_array_get(json_object_get(result, "recordings"), 0);
    assert_string_equal(summary_of(json_object_get(verdict, "unsure")), "out-of-order step-3 6; ");
    assert_true(json_is_true(json_object_get(verdict, "ok")));
    assert_true(json_is_false(json_object_get(json_object_get(result, "calibration"), "enough")));
    const char *path = scratch("from-few/procedure.json");
    edit_file(path, "\"repeats\": false", "\"repeats\": true");
    assert_done(stepwise("check", few, take));
    edit_file(path, "\"edges_confirmed\": false", "\"edges_confirmed\": true");
    assert_done(stepwise("relearn", few));
    assert_int_equal(stepwise("check", few, take).status, 1);
}

TEST(a_recording_that_is_called_faulty_teaches_no_rule) {
    const char *list = "recording,file,faulty\n";
    for (int i = 0; i < 7; i++)
        list = text_of("%s%d,%s,%s\n", list, i,
                       take_file(text_of("mixed/%d", i),
                                 i < 5    ? "ABC"
                                 : i == 5 ? "AC"
                                          : "ACB",
                                 40 + i),
                       i < 5 ? "" : "yes");
    const char *mixed = scratch("from-mixed");
    assert_done(stepwise("learn", scratch_file("mixed.csv", list), "-o", mixed, "--steps", "3",
                         "--rate", "4"));
    assert_contains(stepwise("check", mixed, take_file("short", "AC", 0)).out,
                    "step-2 was skipped at 00:06, after step-1; 5 of 5");
    assert_contains(stepwise("check", mixed, take_file("turned", "ACB", 0)).out,
                    "out-of-order  step-3");
}

TEST(the_users_word_on_a_recording_outranks_what_is_seen) {
    const char *told = scratch("told"), *take = scratch("takes/take-1.npy");
    assert_done(run("cp", "-r", five_steps(), told));
    assert_done(stepwise("relearn", told, "--labels",
                         scratch_file("said.csv", "recording,step\ntake-1,step-1\ntake-1,step-3\n"
                                                  "take-1,step-4\ntake-1,step-5\n")));
    g_autoptr(GString) rules = g_string_new(contents_of(scratch("told/procedure.json")));
    if (strstr(rules->str, "\"optional\": true"))
        edit_file(scratch("told/procedure.json"), "\"optional\": true", "\"optional\": false");
    assert_done(stepwise("check", five_steps(), take));
    assert_contains(stepwise("check", told, take).out, "step-2 was skipped");
}

TEST(a_loop_that_is_done_too_few_or_too_many_times_has_a_wrong_count) {
    const char *looping = scratch("looping");
    assert_done(stepwise("learn", takes_folder("loops", "ABCBCBCD", 5), "-o", looping, "--steps",
                         "4", "--rate", "4"));
    static const char *const cases[][2] = {{"ABCBCBCD", ""},
                                           {"ABCBCD", "wrong-count step-2 6; "},
                                           {"ABCBCBCBCD", "wrong-count step-2 6; "}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        take_file(text_of("counted/%zu", i), cases[i][0], 0);
    g_autoptr(json_t) result =
        parse_json(stepwise("check", looping, scratch("counted"), "--json").out);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_string_equal(summary_of(deviations_of(result, (int)i)), cases[i][1]);
    assert_contains(json_get_text(json_array_get(deviations_of(result, 1), 0), "message"),
                    "step-2, step-3 from 00:06 was done 2 times; it should be 3 times");
}

TEST(check_gives_the_segments_of_segment_and_calibrates_only_when_learning) {
    const char *take = take_file("agreed", "ABCDE", 21);
    g_autoptr(json_t) checked = parse_json(stepwise("check", five_steps(), take, "--json").out);
    g_autoptr(json_t) cut = parse_json(stepwise("segment", five_steps(), take, "--json").out);
    assert_true(json_equal(json_object_get(checked, "segments"), json_object_get(cut, "segments")));
    assert_int_equal(json_get_number(json_object_get(checked, "calibration"), "held_out"), 8);
    assert_done(run("grep", "-rq", "check.trials", five_steps()));
}

TEST(the_users_rules_replace_the_learned_ones) {
    assert_done(run("cp", "-r", five_steps(), scratch("ruled")));
    const char *path = scratch("ruled/procedure.json");
    edit_file(path, "\"optional\": false", "\"optional\": true");
    edit_file(path, "\"edges\": [", "\"edges\": [[\"step-5\", \"step-4\"],");
    assert_done(stepwise("check", scratch("ruled"), take_file("allowed", "BCED", 0)));
    assert_contains(stepwise("check", scratch("ruled"), take_file("banned", "ABCDE", 0)).out,
                    "came before step-5; the task graph puts it after");
}

static double partner_at(const json_t *result, double time) {
    const json_t *pair = json_array_get(json_object_get(result, "pairs"), (size_t)(time * 4));
    const json_t *partner = json_array_get(pair, 1);
    return json_is_null(partner) ? -1 : json_number_value(partner);
}

TEST(alignment_follows_swaps_and_leaves_a_missing_step_alone) {
    const char *a = take_file("a", "ABCDE", 0), *b = take_file("b", "ADCE", 0);
    g_autoptr(json_t) result =
        parse_json(assert_done(stepwise("align", five_steps(), a, b, "--json")).out);
    const double wanted[][2] = {{3, 3}, {9, -1}, {15, 15}, {21, 9}, {27, 21}};
    for (size_t i = 0; i < G_N_ELEMENTS(wanted); i++)
        assert_near(partner_at(result, wanted[i][0]), wanted[i][1], 1);
    g_autoptr(json_t) forced =
        parse_json(assert_done(stepwise("align", five_steps(), a, b, "--json", "--monotone")).out);
    for (int time = 1; time < 30; time++)
        assert_true(partner_at(forced, time) >= fmax(partner_at(forced, time - 1), 0));
}

TEST(find_gives_one_moment_of_each_recording_and_its_own_first) {
    g_autoptr(json_t) result =
        parse_json(assert_done(stepwise("find", five_steps(), "take-3@15.1", "--json")).out);
    const json_t *matches = json_object_get(result, "matches");
    assert_int_equal(json_array_size(matches), 8);
    assert_string_equal(json_get_text(json_array_get(matches, 0), "recording"), "take-3");
    assert_near(json_get_number(json_array_get(matches, 0), "time"), 15.125, 0);
    for (size_t i = 0; i < json_array_size(matches); i++)
        assert_string_equal(json_get_text(json_array_get(matches, i), "step"), "step-3");
    assert_refused(stepwise("find", five_steps(), "take-3@99"), "runs from 0 s");
}

TEST(progress_rises_to_1_and_stops_short_when_steps_are_missing) {
    const char *whole =
        assert_done(stepwise("segment", five_steps(), take_file("w", "ABCDE", 0), "--per-frame"))
            .out;
    assert_contains(whole, "step_progress\nw,0,0.000000,step-1,0.00000,0.00000\n");
    assert_true(g_str_has_suffix(whole, "\nw,119,29.750000,step-5,1.00000,1.00000\n"));
    assert_contains(
        stepwise("segment", five_steps(), scratch("w.npy"), "--per-frame", "-o", scratch("w.csv"))
            .out,
        "Wrote 120 frames");
    g_autoptr(json_t) part =
        parse_json(assert_done(stepwise("segment", five_steps(), take_file("p", "ABC", 0),
                                        "--per-frame", "--json"))
                       .out);
    assert_near(json_get_number(json_array_get(json_object_get(part, "frames"), 71), "progress"),
                0.6, 0.05);
}

static void assert_cycles(const char *printed, const double (*wanted)[2], size_t count) {
    g_autoptr(json_t) result = parse_json(printed);
    const json_t *cycles = json_object_get(json_object_get(result, "time_study"), "cycles");
    assert_int_equal(json_array_size(cycles), count);
    for (size_t i = 0; i < count; i++) {
        assert_near(json_get_number(json_array_get(cycles, i), "start"), wanted[i][0], 1);
        assert_near(json_get_number(json_array_get(cycles, i), "end"), wanted[i][1], 1);
    }
}

TEST(cycles_are_discovered_between_pauses_and_a_part_at_the_start_is_none) {
    const char *shift = take_file("shift", "C.ABC..ABCABC.ABC.ABC.", 0);
    const char *labels = scratch_file("first.csv", "recording,start,end,step\nshift,12,18,pick\n");
    Run learned = assert_done(stepwise("learn", shift, "--cycles", "--rate", "4", "--steps", "3",
                                       "--labels", labels, "-o", scratch("station"), "--json"));
    assert_cycles(learned.out,
                  (const double[][2]){{12, 30}, {42, 60}, {60, 78}, {84, 102}, {108, 126}}, 5);
    assert_contains(contents_of(scratch("station/segments.csv")), "shift#1,12.000,18.000,pick,\n");
    assert_contains(contents_of(scratch("station/time-study.csv")), "shift#5,");
    assert_refused(
        stepwise("learn", take_file("once", "ABCDEFGH", 0), "--cycles", "-o", scratch("none")),
        "no repetition");
}

TEST(a_procedure_finds_cycles_with_faults) {
    const char *shift = take_file("day", "ABCDE.BCDEACBED..ABCDE", 0);
    assert_cycles(assert_done(stepwise("segment", five_steps(), shift, "--cycles", "--json")).out,
                  (const double[][2]){{0, 30}, {36, 60}, {60, 90}, {102, 132}}, 4);
    g_autoptr(json_t) result =
        parse_json(stepwise("check", five_steps(), shift, "--cycles", "--json").out);
    assert_string_equal(summary_of(deviations_of(result, 0)), "");
    assert_string_equal(summary_of(deviations_of(result, 1)), "skipped step-1 36; ");
    assert_string_equal(summary_of(deviations_of(result, 2)), "out-of-order step-3 66; ");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kind_of_deviation_is_found_with_its_step_and_time),
        cmocka_unit_test(no_step_is_seen_in_an_unrelated_recording),
        cmocka_unit_test(a_faultless_recording_ends_with_status_0_and_a_fast_one_is_too_short),
        cmocka_unit_test(
            an_order_that_few_demonstrations_show_is_no_rule_until_the_user_makes_it_one),
        cmocka_unit_test(a_recording_that_is_called_faulty_teaches_no_rule),
        cmocka_unit_test(the_users_word_on_a_recording_outranks_what_is_seen),
        cmocka_unit_test(a_loop_that_is_done_too_few_or_too_many_times_has_a_wrong_count),
        cmocka_unit_test(check_gives_the_segments_of_segment_and_calibrates_only_when_learning),
        cmocka_unit_test(the_users_rules_replace_the_learned_ones),
        cmocka_unit_test(alignment_follows_swaps_and_leaves_a_missing_step_alone),
        cmocka_unit_test(find_gives_one_moment_of_each_recording_and_its_own_first),
        cmocka_unit_test(progress_rises_to_1_and_stops_short_when_steps_are_missing),
        cmocka_unit_test(cycles_are_discovered_between_pauses_and_a_part_at_the_start_is_none),
        cmocka_unit_test(a_procedure_finds_cycles_with_faults),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
