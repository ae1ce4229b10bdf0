/* learn, segment and rename as a user runs them, and what they keep of the user's edits. */
#include "support/takes.h"

#include "base/files.h"
#include "formats/npy.h"

#include <glib/gstdio.h>
#include <string.h>

static const char *takes(void) {
    static const char *folder;
    return folder = folder ? folder : takes_folder("takes", "ABCD", 5);
}

#define learn(folder, ...) stepwise("learn", takes(), "-o", folder, "--rate", "4", __VA_ARGS__)

static const char *learned(const char *name) {
    assert_done(learn(scratch("%s", name), "--steps", "4"));
    return scratch("%s", name);
}

static const char *segmented(const char *procedure, const char *script) {
    g_autoptr(json_t) result = parse_json(
        assert_done(stepwise("segment", procedure, take_file("new", script, 0), "--json")).out);
    return steps_of(result, "new");
}

TEST(the_steps_are_found_in_order_and_applied_to_a_new_recording) {
    const char *folder = scratch("plain");
    g_autoptr(json_t) result = parse_json(assert_done(learn(folder, "--json")).out);
    g_autoptr(json_t) chain = parse_json(
        "[[\"step-1\", \"step-2\"], [\"step-2\", \"step-3\"], [\"step-3\", \"step-4\"]]");
    assert_true(json_equal(json_object_get(result, "edges"), chain));
    assert_string_equal(segmented(folder, "ACBD"), "step-1 step-3 step-2 step-4");
    assert_contains(assert_done(stepwise("segment", folder, take_file("even", "ABCD", 0))).out,
                    "\neven,6.000,12.000,step-2,");
}

TEST(a_procedure_works_when_moved_and_without_its_recordings) {
    const char *own = takes_folder("gone", "ABCD", 3), *folder = scratch("here");
    assert_done(stepwise("learn", own, "-o", folder, "--steps", "4", "--rate", "4"));
    assert_done(run("rm", "-r", own));
    assert_int_equal(g_rename(folder, scratch("there")), 0);
    assert_string_equal(segmented(scratch("there"), "ABCD"), "step-1 step-2 step-3 step-4");
    assert_done(stepwise("align", scratch("there"), "take-1", "take-2"));
    assert_done(stepwise("report", scratch("there")));
}

TEST(the_result_does_not_depend_on_the_threads) {
    assert_done(learn(scratch("one"), "--threads", "1"));
    assert_done(learn(scratch("three"), "--threads", "3"));
    assert_string_equal(contents_of(scratch("one/procedure.json")),
                        contents_of(scratch("three/procedure.json")));
}

TEST(bad_input_is_named_and_leaves_the_procedure_as_it_was) {
    const char *folder = learned("kept"), *before = contents_of(scratch("kept/procedure.json"));
    const char *good = take_file("good", "ABCD", 1);
    g_auto(Matrix) table = take_new("AB", 1);
    assert_ok(npy_write(scratch("brief.npy"), matrix_rows(table, 0, 3), &error));
    assert_ok(npy_write(scratch("narrow.npy"), (Matrix){40, 7, table.data}, &error));
    table.data[30] = NAN;
    assert_ok(npy_write(scratch("holed.npy"), table, &error));
    assert_ok(folder_make(scratch("empty"), &error));
    const char *const cases[][3] = {
        {scratch("empty"), scratch("empty"), "empty"},
        {good, good, "good.npy is the only recording"},
        {good, scratch("brief.npy"), "brief.npy has 3 samples"},
        {good, scratch("narrow.npy"), "narrow.npy has 7 columns"},
        {good, scratch("holed.npy"), "holed.npy"},
        {scratch_file("a.mp4", "no video"), scratch_file("b.mp4", "none"), "b.mp4"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused(stepwise("learn", cases[i][0], cases[i][1], "-o", folder, "--steps", "4",
                                "--backbone", "basic"),
                       cases[i][2]);
    assert_string_equal(contents_of(scratch("kept/procedure.json")), before);
}

TEST(a_file_that_is_not_ours_is_never_replaced) {
    const char *theirs = scratch_file("theirs/segments.csv", "my notes");
    assert_refused(learn(scratch("theirs"), "--steps", "4"), "segments.csv");
    assert_string_equal(contents_of(theirs), "my notes");
}

TEST(a_name_reaches_everything_and_outlives_relearning) {
    const char *folder = learned("named"), *name = "Öl & \"Essig\" <1>";
    assert_done(stepwise("rename", folder, "step-2", name));
    assert_refused(stepwise("rename", folder, "step-2", "x"), "step-2");
    assert_done(learn(folder, "--steps", "4", "--seed", "1"));
    assert_string_equal(segmented(folder, "ABCD"), text_of("step-1 %s step-3 step-4", name));
    assert_done(learn(folder, "--steps", "4", "--force"));
    assert_string_equal(segmented(folder, "ABCD"), "step-1 step-2 step-3 step-4");
}

TEST(renaming_onto_a_name_merges_and_onto_background_drops) {
    const char *folder = learned("merged");
    assert_done(stepwise("rename", folder, "step-3", "step-2"));
    assert_done(stepwise("rename", folder, "step-1", "background"));
    assert_string_equal(segmented(folder, "ABCD"), "step-2 step-4");
    assert_null(strstr(contents_of(scratch("merged/segments.csv")), "step-3"));
}

TEST(labels_are_kept_exactly_and_name_the_rest) {
    const char *rows = "take-1,0.000,4.100,pick,\ntake-1,7.300,10.000,place,\n";
    const char *labels =
        scratch_file("part.csv", text_of("recording,start,end,step,confidence\n%s", rows));
    const char *folder = scratch("labelled");
    g_autoptr(json_t) result =
        parse_json(assert_done(learn(folder, "--steps", "4", "--labels", labels, "--json")).out);
    const char *segments = contents_of(scratch("labelled/segments.csv"));
    assert_contains(segments, "take-1,0.000,4.100,pick,\n");
    assert_contains(segments, "take-1,7.300,10.000,place,\n");
    assert_string_equal(segmented(folder, "ABCD"), "pick place step-3 step-4");
    assert_true(json_is_false(
        json_object_get(json_array_get(json_object_get(result, "steps"), 0), "repeats")));
}

TEST(a_corrected_recording_is_the_users_word_and_the_others_are_not) {
    const char *folder = learned("corrected"), *path = scratch("corrected/segments.csv");
    edit_file(path, "take-2,0.000,", "take-2,0.500,");
    assert_contains(assert_done(learn(folder, "--steps", "4")).err, "of 1 recording");
    g_auto(GStrv) lines = g_strsplit(contents_of(path), "\n", -1);
    int words = 0;
    for (char **line = lines; *line; line++)
        words += g_str_has_suffix(*line, ",");
    assert_int_equal(words, 4);
    assert_contains(contents_of(path), "take-2,0.500,");
}

TEST(an_edited_graph_outlives_relearning) {
    const char *folder = learned("ruled"), *path = scratch("ruled/procedure.json");
    edit_file(path, "\"optional\": false", "\"optional\": true");
    assert_done(learn(folder, "--steps", "4"));
    assert_contains(contents_of(path), "\"optional\": true");
}

TEST(numbers_past_a_limit_are_refused) {
    assert_refused(learn(scratch("never"), "--steps", "1001"), "1000");
    assert_refused(learn(scratch("never"), "--steps", "0"), "steps");
    assert_refused(learn(scratch("never"), "--set", "nothing=1"), "nothing");
    assert_false(g_file_test(scratch("never"), G_FILE_TEST_EXISTS));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_steps_are_found_in_order_and_applied_to_a_new_recording),
        cmocka_unit_test(a_procedure_works_when_moved_and_without_its_recordings),
        cmocka_unit_test(the_result_does_not_depend_on_the_threads),
        cmocka_unit_test(bad_input_is_named_and_leaves_the_procedure_as_it_was),
        cmocka_unit_test(a_file_that_is_not_ours_is_never_replaced),
        cmocka_unit_test(a_name_reaches_everything_and_outlives_relearning),
        cmocka_unit_test(renaming_onto_a_name_merges_and_onto_background_drops),
        cmocka_unit_test(labels_are_kept_exactly_and_name_the_rest),
        cmocka_unit_test(a_corrected_recording_is_the_users_word_and_the_others_are_not),
        cmocka_unit_test(an_edited_graph_outlives_relearning),
        cmocka_unit_test(numbers_past_a_limit_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
