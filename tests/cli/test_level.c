/* Levels of detail: fewer or more steps, the way back, and the user's word on the way. */
#include "support/takes.h"

static const char *folder;

static const char *file(const char *name) {
    return text_of("%s/%s", folder, name);
}

static void start(const char *name) {
    folder = scratch("%s", name);
    assert_done(stepwise("learn", takes_folder("takes", "ABCDEF", 4), "-o", folder, "--rate", "4",
                         "--steps", "6"));
}

static int switched(const char *level) {
    g_autoptr(json_t) result =
        parse_json(assert_done(stepwise("level", folder, level, "--json")).out);
    assert_string_equal(json_string_value(json_object_get(result, "level")), level);
    return (int)json_array_size(json_object_get(result, "steps"));
}

/* The guess for the middle of the nth letter of the first take. */
static const char *step_at(int letter) {
    g_auto(GStrv) lines = g_strsplit(contents_of(file("segments.csv")), "\n", -1);
    double time = (letter + 0.3) * STEP_ROWS / TAKE_RATE;
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) cells = g_strsplit(*line, ",", -1);
        if (g_str_has_prefix(*line, "take-1,") && g_ascii_strtod(cells[2], NULL) > time)
            return text_of("%s", cells[3]);
    }
    return "";
}

TEST(levels_have_fewer_and_more_steps_and_the_way_back_is_exact) {
    start("plain");
    const char *usual = contents_of(file("segments.csv")),
               *steps = stepwise("graph", folder, "--json").out;
    assert_string_equal(stepwise("level", folder).out,
                        "  coarse   4 steps\n* usual    6 steps\n  fine     9 steps\n");
    assert_int_equal(switched("fine"), 9);
    for (int letter = 0; letter < 6; letter++)
        assert_string_equal(step_at(letter), text_of("step-%d", letter + 1));
    const char *fine = contents_of(file("segments.csv"));
    assert_int_equal(switched("coarse"), 4);
    assert_contains(
        assert_done(stepwise("segment", folder, take_file("new", "ABCDEF", 9), "--rate", "4")).out,
        step_at(5));
    assert_int_equal(switched("fine"), 9);
    assert_string_equal(contents_of(file("segments.csv")), fine);
    assert_int_equal(switched("usual"), 6);
    assert_string_equal(contents_of(file("segments.csv")), usual);
    assert_string_equal(stepwise("graph", folder, "--json").out, steps);
    assert_refused(stepwise("level", folder, "finest"), "coarse, usual or fine");
}

TEST(each_name_comes_back_to_its_own_step) {
    for (int letter = 0; letter < 6; letter += 2) {
        start(text_of("named-%d", letter));
        assert_done(stepwise("rename", folder, step_at(letter), "mine"));
        const char *usual = contents_of(file("segments.csv"));
        assert_int_equal(switched("coarse"), 4);
        assert_string_equal(step_at(letter), "mine");
        assert_int_equal(switched("usual"), 6);
        assert_string_equal(contents_of(file("segments.csv")), usual);
    }
}

TEST(steps_of_the_users_stay_apart_and_marks_hold_at_every_level) {
    start("marked");
    const char *marks = "recording,time,step\ntake-1,1.8,a\ntake-1,7.8,b\ntake-1,13.8,c\n"
                        "take-1,19.8,d\ntake-1,25.8,e\n";
    assert_done(stepwise("relearn", folder, "--labels", scratch_file("marks.csv", marks)));
    const char *kept = contents_of(file("marks.csv"));
    assert_contains(assert_done(stepwise("level", folder, "coarse")).err, "stay apart");
    const char *const levels[] = {"coarse", "fine", "usual"};
    for (int i = 0; i < 3; i++) {
        assert_true(switched(levels[i]) >= (i == 1 ? 8 : 5));
        assert_string_equal(contents_of(file("marks.csv")), kept);
        for (int letter = 0; letter < 5; letter++)
            assert_string_equal(step_at(letter), text_of("%c", 'a' + letter));
    }
}

TEST(a_level_lasts_through_relearning_and_the_others_take_in_a_new_recording) {
    start("grown");
    switched("fine");
    assert_done(stepwise("relearn", folder, take_file("added", "ABCDEF", 7), "--rate", "4"));
    assert_contains(stepwise("level", folder).out, "* fine     9");
    assert_int_equal(switched("usual"), 6);
    assert_contains(contents_of(file("segments.csv")), "added,");
    assert_done(stepwise("relearn", folder, "--steps", "4"));
    assert_contains(stepwise("level", folder).out, "* usual    4 steps\n  fine     6");
}

TEST(the_users_rules_last_and_do_not_hold_a_fine_step_back) {
    start("ruled");
    edit_file(file("procedure.json"), "\"optional\": false", "\"optional\": true");
    const char *rules = assert_done(stepwise("graph", folder)).out;
    assert_int_equal(switched("fine"), 9);
    assert_int_equal(switched("usual"), 6);
    assert_string_equal(stepwise("graph", folder).out, rules);
}

TEST(a_step_that_the_user_dropped_is_in_no_level_that_was_kept) {
    start("dropped");
    switched("coarse");
    switched("usual");
    assert_done(stepwise("rename", folder, "step-6", "background"));
    assert_int_equal(switched("coarse"), 3);
    assert_string_equal(step_at(5), "");
}

TEST(a_description_from_an_older_file_brings_its_step_back) {
    start("older");
    const char *older = contents_of(file("procedure.json"));
    switched("coarse");
    scratch_file("older/procedure.json", older);
    for (int number = 1; number <= 6; number++)
        edit_file(file("procedure.json"), text_of("\"name\": \"step-%d\",", number),
                  text_of("\"name\": \"step-%d\", \"description\": \"text %d\",", number, number));
    assert_done(stepwise("relearn", folder));
    assert_done(stepwise("rename", folder, "step-2", "step-1"));
    for (int number = 1; number <= 6; number++)
        assert_contains(contents_of(file("procedure.json")), text_of("text %d", number));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(levels_have_fewer_and_more_steps_and_the_way_back_is_exact),
        cmocka_unit_test(each_name_comes_back_to_its_own_step),
        cmocka_unit_test(steps_of_the_users_stay_apart_and_marks_hold_at_every_level),
        cmocka_unit_test(a_level_lasts_through_relearning_and_the_others_take_in_a_new_recording),
        cmocka_unit_test(the_users_rules_last_and_do_not_hold_a_fine_step_back),
        cmocka_unit_test(a_step_that_the_user_dropped_is_in_no_level_that_was_kept),
        cmocka_unit_test(a_description_from_an_older_file_brings_its_step_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
