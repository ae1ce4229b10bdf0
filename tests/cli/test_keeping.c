/* Ways in which a person's word was once lost. tests/procedure/test_latest_word.c mixes them. */
#include "support/takes.h"

#include "base/files.h"

#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

static const char *takes(void) {
    static const char *folder;
    return folder = folder ? folder : takes_folder("takes", "ABCD", 4);
}

static const char *folder, *sheet;

#define learn(...) stepwise("learn", takes(), "-o", folder, "--rate", "4", __VA_ARGS__)
#define relearn() stepwise("relearn", folder)

static void choose(const char *name) {
    folder = scratch("%s", name);
    sheet = text_of("%s/segments.csv", folder);
}

static void start(const char *name) {
    choose(name);
    assert_done(learn("--steps", "4"));
}

/* The recordings that have rows without a confidence, as "take-1 take-3". */
static const char *spoken_of(void) {
    g_autoptr(json_t) result = parse_json(
        assert_done(stepwise("convert", folder, "-o", scratch("all.json"), "--json")).out);
    const char *names = "";
    size_t i = 0;
    json_t *row = NULL;
    json_array_foreach(json_object_get(result, "segments"), i, row) {
        const char *name = json_get_text(row, "recording");
        if (json_is_null(json_object_get(row, "confidence")) && !strstr(names, name))
            names = text_of("%s%s%s", names, *names ? " " : "", name);
    }
    return names;
}

static void replace_in_sheet(const char *pattern, const char *replacement) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    const char *before = contents_of(sheet);
    g_autofree char *text = g_regex_replace(regex, before, -1, 0, replacement, 0, NULL);
    assert_string_not_equal(text, before);
    assert_ok(file_write_text(sheet, text, &error));
}

#define assert_in_sheet(pattern)                                                                   \
    require(g_regex_match_simple(pattern, contents_of(sheet), G_REGEX_MULTILINE, 0))

#define LABELS                                                                                     \
    "recording,start,end,step\ntake-1,0,6,pick\ntake-1,6,12,place\ntake-1,12,17,turn\n"            \
    "take-1,17,21,press\n"

TEST(the_same_labels_again_leave_later_corrections_and_changed_ones_hold) {
    const char *labels = scratch_file("labels.csv", LABELS);
    choose("again");
    assert_done(learn("--labels", labels));
    edit_file(sheet, "6.000,pick,\ntake-1,6.000", "5.000,pick,\ntake-1,5.000");
    assert_done(stepwise("rename", folder, "turn", "twist"));
    assert_done(learn("--labels", labels));
    assert_done(learn("--labels", scratch_file("copy.csv", LABELS)));
    assert_contains(contents_of(sheet), "take-1,0.000,5.000,pick,\ntake-1,5.000,12.000,place,\n"
                                        "take-1,12.000,17.000,twist,\n");
    edit_file(labels, "17,21", "17,20");
    assert_done(learn("--labels", labels));
    assert_contains(contents_of(sheet), "take-1,0.000,5.000,pick,\n");
    assert_contains(contents_of(sheet), "take-1,17.000,20.000,press,\n");
    assert_null(strstr(contents_of(sheet), "take-1,20.000,21.000,press,\n"));
}

TEST(notes_and_further_members_outlive_every_command) {
    start("noted");
    const char *manifest = scratch("noted/procedure.json");
    edit_file(sheet, "confidence\n", "confidence,Notes,checked by\n");
    replace_in_sheet("^(take-2,.*,step-3,.*)$", "\\1,\"slow, but fine\"");
    edit_file(manifest, "{\n", "{\"owner\": {\"team\": 3},\n");
    edit_file(manifest, "\"id\": 2,", "\"id\": 2, \"torque\": 4.5,");
    edit_file(manifest, "\"name\": \"take-3\",", "\"name\": \"take-3\", \"shift\": \"late\",");
    assert_done(stepwise("rename", folder, "step-3", "step-2"));
    assert_done(stepwise("train-planner", folder));
    assert_done(relearn());
    assert_done(learn("--steps", "4", "--seed", "2"));
    assert_contains(contents_of(sheet), "confidence,Notes,checked by\n");
    assert_in_sheet("^take-2,[^\n]*,\"slow, but fine\",$");
    assert_string_equal(spoken_of(), "");
    assert_contains(contents_of(manifest), "\"team\": 3");
    assert_contains(contents_of(manifest), "\"torque\": 4.5");
    assert_contains(contents_of(manifest), "\"shift\": \"late\"");
}

TEST(no_output_replaces_an_input_or_a_procedures_own_file) {
    start("guarded");
    const char *before = contents_of(sheet), *take = take_file("new", "ABCD", 0);
    const char *labels = scratch_file("in/a.csv", LABELS);
    const char *list = scratch_file("list.csv", "recording,file\nnew,new.npy\n");
    const char *cue = scratch_file("cues/a.vtt", "WEBVTT\n\n00:01.000 --> 00:04.000\npick\n");
    require(symlink(sheet, scratch("link.csv")) == 0);
    assert_refused(stepwise("segment", folder, take, "-o", sheet), "belongs to the procedure");
    assert_refused(stepwise("segment", folder, take, "-o", scratch("link.csv")), "belongs to");
    assert_refused(stepwise("segment", folder, take, "--time-study", sheet), "belongs to");
    assert_refused(stepwise("check", folder, take, "-o", scratch("guarded/marks.csv")), "belongs");
    assert_refused(stepwise("graph", folder, "-o", scratch("guarded/procedure.json")), "belongs");
    assert_refused(stepwise("convert", labels, "-o", sheet), "belongs to");
    assert_refused(stepwise("convert", labels, "-o", labels), "is an input");
    assert_refused(stepwise("convert", scratch("in"), "-o", labels), "is an input");
    assert_refused(stepwise("convert", cue, "-o", scratch("cues"), "--format", "vtt"), "an input");
    assert_refused(stepwise("segment", folder, list, "-o", list), "is an input");
    assert_refused(stepwise("segment", folder, list, "-o", take, "--format", "csv"), "is an input");
    assert_refused(stepwise("report", folder, "--time-study", scratch("takes/take-1.npy")),
                   "is an input");
    assert_refused(stepwise("guide", folder, "-o", scratch("takes/take-2.npy"), "--format", "md"),
                   "is an input");
    assert_refused(stepwise("eval", "steps", folder, labels, "-o", labels, "--format", "json"),
                   "is an input");
    assert_string_equal(contents_of(sheet), before);
    assert_string_equal(contents_of(labels), LABELS);
    assert_done(stepwise("segment", folder, take, "-o", scratch("guarded/new.csv")));
    assert_done(stepwise("segment", folder, take, "-o", scratch("guarded/new.csv")));
}

TEST(segment_gives_the_users_rows_of_a_recording_that_it_knows) {
    start("known");
    replace_in_sheet("^(take-2,0.000,.*),step-1,", "\\1,step-4,");
    const char *take = text_of("%s/take-2.npy", takes());
    assert_true(g_regex_match_simple("\ntake-2,0.000,[0-9.]+,step-4,\n",
                                     assert_done(stepwise("segment", folder, take)).out, 0, 0));
    assert_contains(assert_done(stepwise("segment", folder, take, "--per-frame")).out,
                    "\ntake-2,4,1.000000,step-4,");
    const char *namesake = take_file("elsewhere/take-2", "ABCD", 0);
    assert_contains(assert_done(stepwise("segment", folder, namesake)).out, "6.000,step-1,");
}

TEST(an_edit_after_an_interrupted_update_holds_together_with_the_update) {
    start("pending");
    const char *old = contents_of(sheet);
    assert_done(stepwise("relearn", folder, "--labels",
                         scratch_file("one.csv", "recording,start,end,step\ntake-1,1,3,step-1\n")));
    g_autoptr(json_t) manifest = parse_json(contents_of(scratch("pending/procedure.json")));
    const char *name = json_get_text(json_object_get(manifest, "files"), "segments");
    assert_int_equal(g_rename(sheet, scratch("pending/%s", name)), 0);
    assert_ok(file_write_text(sheet, old, &error));
    assert_string_equal(spoken_of(), "take-1");
    edit_file(sheet, "take-3,0.000,", "take-3,0.750,");
    assert_done(relearn());
    assert_string_equal(spoken_of(), "take-1 take-3");
    assert_contains(contents_of(sheet), "take-3,0.750,");
}

TEST(a_sheet_from_before_a_rename_brings_no_step_back) {
    start("stale");
    const char *old = contents_of(sheet);
    assert_done(stepwise("rename", folder, "step-2", "place"));
    assert_done(stepwise("rename", folder, "step-4", "step-3"));
    assert_ok(file_write_text(sheet, old, &error));
    edit_file(sheet, "take-3,0.000,", "take-3,0.750,");
    assert_done(relearn());
    assert_string_equal(spoken_of(), "take-3");
    const char *graph = assert_done(stepwise("graph", folder)).out;
    assert_contains(graph, "place");
    assert_null(strstr(graph, "step-2"));
    assert_null(strstr(graph, "step-4"));
}

TEST(a_manifest_from_before_an_update_brings_only_its_edits) {
    start("behind");
    const char *path = scratch("behind/procedure.json"), *old = contents_of(path);
    assert_done(run("cp", "-r", folder, scratch("backup")));
    assert_done(stepwise("rename", folder, "step-2", "place"));
    assert_done(stepwise("relearn", folder, take_file("further", "ABCD", 7)));
    assert_ok(file_write_text(path, old, &error));
    edit_file(path, "\"id\": 2,", "\"id\": 2, \"description\": \"Gently\",");
    edit_file(path, "\"edges\": [", "\"shift\": 3, \"edges\": [[\"step-2\", \"step-4\"],");
    assert_contains(assert_done(relearn()).err, "procedure.json is older than the last update");
    g_autoptr(json_t) manifest = parse_json(contents_of(path));
    const json_t *step = json_array_get(json_object_get(manifest, "steps"), 1);
    assert_string_equal(json_get_text(step, "name"), "place");
    assert_string_equal(json_get_text(step, "description"), "Gently");
    assert_contains(contents_of(path), "\"place\",\n      \"step-4\"");
    assert_int_equal(json_get_number(manifest, "shift"), 3);
    assert_contains(contents_of(sheet), "\nfurther,");
    assert_string_equal(spoken_of(), "");

    /* All the files, put back together, are the procedure as it was. */
    assert_done(run("sh", "-c", "cp \"$0\"/* \"$1\"", scratch("backup"), folder));
    assert_done(relearn());
    assert_null(strstr(contents_of(path), "place"));
}

TEST(guesses_that_come_back_untouched_from_another_tool_stay_guesses) {
    start("exported");
    assert_done(stepwise("convert", folder, "-o", scratch("elan"), "--format", "elan"));
    assert_done(stepwise("convert", folder, "-o", scratch("vtt"), "--format", "vtt"));
    edit_file(scratch("elan/take-2.eaf"), "TIME_VALUE=\"0\"", "TIME_VALUE=\"500\"");
    edit_file(scratch("vtt/take-4.vtt"), "00:00.000 -->", "00:00.500 -->");
    assert_done(stepwise("relearn", folder, "--labels", scratch("vtt")));
    assert_string_equal(spoken_of(), "take-4");
    assert_done(stepwise("convert", folder, "-o", scratch("later"), "--format", "elan"));
    edit_file(sheet, "take-4,0.500,", "take-4,0.750,");
    assert_done(stepwise("relearn", folder, "--labels", scratch("later")));
    assert_in_sheet("^take-4,0.750,[^\n]*,$");
    choose("imported");
    assert_done(learn("--labels", scratch("elan")));
    assert_string_equal(spoken_of(), "take-2");
    assert_contains(contents_of(sheet), "take-2,0.500,");
}

TEST(a_boundary_moved_in_one_row_holds_and_gets_a_note) {
    choose("moved");
    assert_done(learn("--labels", scratch_file("moved.csv", LABELS)));
    edit_file(sheet, "take-1,6.000,12.000", "take-1,5.000,11.000");
    Run done = assert_done(relearn());
    assert_contains(done.err, "displaces 'pick' from 0 s to 6 s where they overlap");
    assert_contains(done.err, "'place' ends at 11 s but 'turn' starts at 12 s");
    assert_contains(contents_of(sheet), "take-1,0.000,5.000,pick,\ntake-1,5.000,11.000,place,\n");
}

TEST(a_mistyped_name_makes_a_step_with_a_warning) {
    start("mistyped");
    const char *const names[] = {"pick", "place", "turn", "press"};
    for (int i = 0; i < 4; i++)
        assert_done(stepwise("rename", folder, text_of("step-%d", i + 1), names[i]));
    replace_in_sheet("^(take-2,.*),place,", "\\1,plcae,");
    Run done = assert_done(learn("--steps", "4"));
    assert_contains(done.err, "'plcae' makes a new step, though it resembles 'place'");
    assert_null(strstr(done.err, "--force"));
    assert_contains(contents_of(sheet), ",plcae,\n");
}

TEST(a_name_replaced_throughout_the_sheet_leaves_no_empty_step) {
    start("replaced");
    replace_in_sheet("step-2", "place");
    assert_done(relearn());
    const char *graph = assert_done(stepwise("graph", folder)).out;
    assert_contains(graph, "2. place");
    assert_null(strstr(graph, "step-2"));
}

TEST(a_file_that_only_has_a_sheets_name_is_left_alone) {
    start("foreign");
    const char *theirs = scratch_file("foreign/marks.csv", "pupil,mark\nA,7\n");
    assert_contains(assert_done(relearn()).err, "marks.csv");
    assert_refused(stepwise("relearn", folder, "--labels",
                            scratch_file("mark.csv", "recording,time,step\ntake-1,1,step-1\n")),
                   "move it away");
    assert_string_equal(contents_of(theirs), "pupil,mark\nA,7\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_same_labels_again_leave_later_corrections_and_changed_ones_hold),
        cmocka_unit_test(notes_and_further_members_outlive_every_command),
        cmocka_unit_test(no_output_replaces_an_input_or_a_procedures_own_file),
        cmocka_unit_test(segment_gives_the_users_rows_of_a_recording_that_it_knows),
        cmocka_unit_test(an_edit_after_an_interrupted_update_holds_together_with_the_update),
        cmocka_unit_test(a_sheet_from_before_a_rename_brings_no_step_back),
        cmocka_unit_test(a_manifest_from_before_an_update_brings_only_its_edits),
        cmocka_unit_test(guesses_that_come_back_untouched_from_another_tool_stay_guesses),
        cmocka_unit_test(a_boundary_moved_in_one_row_holds_and_gets_a_note),
        cmocka_unit_test(a_mistyped_name_makes_a_step_with_a_warning),
        cmocka_unit_test(a_name_replaced_throughout_the_sheet_leaves_no_empty_step),
        cmocka_unit_test(a_file_that_only_has_a_sheets_name_is_left_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
