/* Every way of telling it, and `relearn`. */
#include "support/takes.h"

#include "base/files.h"

#include <string.h>

#define MARKS "recording,time,step\n"
#define SEGMENTS "recording,start,end,step\n"
/* Each step lasts 5 to 7 s. */
#define FOUR_MARKS MARKS "take-1,3,pick\ntake-1,9,place\ntake-1,15,turn\ntake-1,20,press\n"

static const char *takes(void) {
    static const char *folder;
    return folder = folder ? folder : takes_folder("takes", "ABCD", 5);
}

#define learn(name, ...) stepwise("learn", takes(), "-o", scratch(name), "--rate", "4", __VA_ARGS__)
#define relearn(...) stepwise("relearn", __VA_ARGS__)

static const char *labels(const char *text) {
    static int count;
    return scratch_file(text_of("labels-%d.csv", ++count), text);
}

static const char *sheet(const char *procedure, const char *name) {
    return contents_of(scratch("%s/%s.csv", procedure, name));
}

/* As "1:pick 2:place". */
static const char *steps(const char *procedure) {
    g_autoptr(json_t) manifest = parse_json(contents_of(scratch("%s/procedure.json", procedure)));
    const char *text = "";
    size_t i = 0;
    json_t *step = NULL;
    json_array_foreach(json_object_get(manifest, "steps"), i, step)
        text = text_of("%s%s%g:%s", text, i ? " " : "", json_get_number(step, "id"),
                       json_get_text(step, "name"));
    return text;
}

TEST(chapters_last_until_the_next_or_the_end) {
    const char *file = labels("recording,start,step\ntake-1,0:12,turn\ntake-1,0,pick\n"
                              "take-1,6,place\ntake-1,17.5,press\ntake-1,20,background\n");
    assert_done(learn("chapters", "--labels", file));
    assert_contains(sheet("chapters", "segments"),
                    "\ntake-1,0.000,6.000,pick,\ntake-1,6.000,12.000,place,\n"
                    "take-1,12.000,17.500,turn,\ntake-1,17.500,20.000,press,\ntake-1,20.000,2");
    assert_string_equal(steps("chapters"), "1:pick 2:place 3:turn 4:press");
}

TEST(a_folder_may_mix_the_kinds_and_the_procedure_keeps_each) {
    scratch_file("mixed/marks.csv", FOUR_MARKS);
    scratch_file("mixed/order.csv", "Recording;Step\ntake-2;pick\ntake-2;place\ntake-2;turn\n"
                                    "take-2;press\n");
    scratch_file("mixed/take-3.vtt", "WEBVTT\n\n00:01.000 --> 00:04.000\npick\n");
    const char *outline =
        scratch_file("list.txt", "# Task\n```\n1. pick\n2. place\n3. turn\n4. press\n");
    assert_done(
        learn("all", "--labels", scratch("mixed"), "--outline", outline, "--marks", "every"));
    assert_string_equal(steps("all"), "1:pick 2:place 3:turn 4:press");
    assert_string_equal(sheet("all", "marks"),
                        MARKS "take-1,3.000,pick\ntake-1,9.000,place\ntake-1,15.000,turn\n"
                              "take-1,20.000,press\n");
    assert_string_equal(sheet("all", "transcripts"),
                        "recording,step\ntake-2,pick\ntake-2,place\ntake-2,turn\ntake-2,press\n");
    assert_string_equal(sheet("all", "outline"),
                        "step,description\npick,\nplace,\nturn,\npress,\n");
    assert_contains(sheet("all", "segments"), "\ntake-3,1.000,4.000,pick,\n");

    /* A later answer about another recording is not a mark in its every segment. */
    assert_done(relearn(scratch("all"), "--labels",
                        labels("recording,time,guess,step\ntake-4,3,turn,pick\ntake-5,1,pick,\n")));
    assert_true(g_str_has_suffix(sheet("all", "marks"), "press\ntake-4,3.000,pick\n"));
    assert_contains(contents_of(scratch("all/procedure.json")),
                    "\"marked_every\": [\n    \"take-1\"\n  ]");
}

TEST(a_column_that_could_hold_a_time_is_never_passed_over) {
    const char *const cases[][2] = {
        {"recording,start,until,step\ntake-1,0,4,pick\n", "'until'"},
        {"recording,when,step\ntake-1,0:04,pick\n", "'when'"},
        {"recording,start,step,\ntake-1,0,pick,4\n", "'column 4'"},
        {"recording,end,step\ntake-1,4,pick\n", "no 'start'"},
        {"recording,frame,time,step,progress\ntake-1,0,0,pick,0\n", "'progress'"},
        {MARKS "take-1,400,pick\n", ":2: this mark is at 400 s"},
        {MARKS "take-1,,pick\n", ":2: this row has no 'time'"},
        {MARKS "take 1,4,pick\n", "did you mean 'take-1'"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused(learn("never", "--labels", labels(cases[i][0])), cases[i][1]);
    assert_refused(learn("never", "--outline", labels(FOUR_MARKS)), "--labels");
    assert_refused(learn("never", "--outline", labels("task,how\npick,gently\n")), "several cells");
    assert_refused(learn("never", "--outline", labels("\n")), "names no step");
    assert_done(
        learn("remarked", "--labels",
              labels("order,recording,step,remark\n1,take-1,pick,2nd try\n2,take-1,place,\n")));
}

TEST(relearn_remembers_settings_names_and_rules_and_needs_no_recordings) {
    const char *own = takes_folder("gone", "ABCD", 4), *folder = scratch("kept");
    assert_done(stepwise("learn", own, "-o", folder, "--rate", "4", "--steps", "3", "--seed", "7"));
    assert_done(stepwise("rename", folder, "step-2", "place"));
    edit_file(scratch("kept/procedure.json"), "\"optional\": false",
              "\"optional\": true, \"description\": \"Mind it\", \"tool\": 4");
    assert_done(run("rm", "-r", own));
    assert_done(relearn(folder, take_file("extra", "ABCD", 9)));
    assert_string_equal(steps("kept"), "1:step-1 2:place 3:step-3");
    const char *manifest = contents_of(scratch("kept/procedure.json"));
    assert_contains(manifest, "\"optional\": true,\n      \"repeats\": false,\n"
                              "      \"description\": \"Mind it\",\n      \"tool\": 4");
    assert_contains(manifest, "\"seed\": 7");
    assert_contains(sheet("kept", "segments"), "\nextra,");
    assert_contains(assert_done(relearn(folder, scratch("extra.npy"))).err, "1 of these");
    assert_refused(relearn(folder, take_file("other/extra", "ABCD", 3)), "another recording");
    assert_done(relearn(folder, "--steps", "4"));
    assert_contains(steps("kept"), "2:place");
    assert_contains(steps("kept"), "4:");
}

TEST(a_new_name_goes_to_the_unnamed_step_under_it) {
    assert_done(learn("named", "--steps", "4"));
    Run done = assert_done(relearn(scratch("named"), "--labels", labels(MARKS "take-1,9,place\n")));
    assert_contains(done.err, "'step-2' takes the name 'place'");
    assert_contains(steps("named"), "2:place");
    assert_null(strstr(steps("named"), "5:"));
    done = assert_done(relearn(scratch("named"), "--labels", labels(MARKS "take-1,20,palce\n")));
    assert_contains(done.err, "resembles 'place'");
}

TEST(the_later_word_holds_with_a_note) {
    const char *first = labels(FOUR_MARKS), *folder = scratch("later");
    assert_done(learn("later", "--labels", first));
    Run done = assert_done(relearn(folder, "--labels", labels(MARKS "take-1,9.1,pick\n")));
    assert_contains(done.err, "displaces the mark of 'place' at 9 s");
    done = assert_done(relearn(folder, "--labels", labels(SEGMENTS "take-1,12,18,place\n")));
    assert_contains(done.err, "displaces the mark of 'turn' at 15 s");
    const char *marks = MARKS "take-1,3.000,pick\ntake-1,9.100,pick\ntake-1,20.000,press\n";
    assert_string_equal(sheet("later", "marks"), marks);

    assert_contains(assert_done(relearn(folder, "--labels", first)).err, "was given before");
    assert_string_equal(sheet("later", "marks"), marks);

    assert_done(relearn(folder, "--labels", labels(MARKS "take-1,15.1,turn\n")));
    assert_contains(sheet("later", "segments"), "take-1,12.000,15.000,place,\n");
    assert_contains(sheet("later", "segments"), "take-1,15.250,18.000,place,\n");

    done = assert_done(relearn(
        folder, "--labels", labels("recording,step\ntake-1,pick\ntake-1,place\ntake-1,press\n")));
    assert_contains(done.err, "the transcript displaces the mark of 'turn'");
}

TEST(deleting_a_row_withdraws_it) {
    assert_done(learn("withdrawn", "--labels", labels(FOUR_MARKS)));
    assert_done(relearn(scratch("withdrawn"), "--labels", labels(SEGMENTS "take-2,1,2,press\n")));
    edit_file(scratch("withdrawn/marks.csv"), "take-1,9.000,place\n", "");
    edit_file(scratch("withdrawn/segments.csv"), "take-2,1.000,2.000,press,\n", "");
    assert_contains(assert_done(relearn(scratch("withdrawn"))).err,
                    "marks.csv lacks 1 of your rows");
    assert_null(strstr(sheet("withdrawn", "marks"), "place"));
    assert_null(strstr(sheet("withdrawn", "segments"), ",\n")); /* and no guess became a word */
}

TEST(a_description_is_one_whether_edited_in_the_outline_or_with_its_step) {
    const char *outline = labels("Step,Description\npick,Take it\nplace,\nturn,\npress,\n");
    assert_done(learn("described", "--outline", outline));
    edit_file(scratch("described/procedure.json"), "Take it", "Take one");
    edit_file(scratch("described/outline.csv"), "place,", "place,Gently");
    assert_done(learn("described", "--outline", outline));
    assert_string_equal(sheet("described", "outline"),
                        "step,description\npick,Take one\nplace,Gently\nturn,\npress,\n");
    assert_contains(contents_of(scratch("described/procedure.json")),
                    "\"description\": \"Gently\"");
}

TEST(another_outline_takes_the_place_of_the_first) {
    assert_done(learn("outlined", "--outline", scratch_file("a.txt", "a\nb\nc\nd\n")));
    assert_done(
        relearn(scratch("outlined"), "--outline", scratch_file("b.txt", "start\nfinish\n")));
    assert_true(g_regex_match_simple("^[0-9]+:start [0-9]+:finish$", steps("outlined"), 0, 0));
}

TEST(a_long_recordings_words_go_to_its_cycles) {
    const char *shift = take_file("shift", "ABCDABCDABCDABCD", 0), *folder = scratch("cycles");
    assert_done(stepwise("learn", shift, "-o", folder, "--rate", "4", "--cycles", "--steps", "4"));
    assert_done(relearn(folder, take_file("late", "ABCDABCD", 0), shift, "--labels",
                        labels(SEGMENTS "shift,31,35,place\nlate,7,11,place\n")));
    assert_contains(sheet("cycles", "segments"), "\nshift#2,31.000,35.000,place,\n");
    assert_contains(sheet("cycles", "segments"), "\nlate#1,7.000,11.000,place,\n");
    assert_contains(assert_done(stepwise("segment", folder, shift)).out,
                    "shift,31.000,35.000,place,\n");
    assert_refused(relearn(folder, "--labels", labels("recording,step\nshift,place\n")), "shift#1");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(chapters_last_until_the_next_or_the_end),
        cmocka_unit_test(a_folder_may_mix_the_kinds_and_the_procedure_keeps_each),
        cmocka_unit_test(a_column_that_could_hold_a_time_is_never_passed_over),
        cmocka_unit_test(relearn_remembers_settings_names_and_rules_and_needs_no_recordings),
        cmocka_unit_test(a_new_name_goes_to_the_unnamed_step_under_it),
        cmocka_unit_test(the_later_word_holds_with_a_note),
        cmocka_unit_test(deleting_a_row_withdraws_it),
        cmocka_unit_test(a_description_is_one_whether_edited_in_the_outline_or_with_its_step),
        cmocka_unit_test(a_long_recordings_words_go_to_its_cycles),
        cmocka_unit_test(another_outline_takes_the_place_of_the_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
