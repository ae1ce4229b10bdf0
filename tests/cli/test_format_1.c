/* Procedures as the first release wrote them. They must never be written again: every later
 * version has to open them, and give these answers. */
#include "support/takes.h"

/* A copy, since some commands write. */
static const char *procedure(const char *name) {
    if (!g_file_test(scratch("format-1"), G_FILE_TEST_EXISTS))
        assert_done(run("cp", "-r", fixture("format-1"), scratch("format-1")));
    return scratch("format-1/%s", name);
}

static const char *best_plan(const char *printed) {
    g_autoptr(json_t) result = parse_json(printed);
    const char *plan = "";
    size_t i = 0;
    json_t *step = NULL;
    json_array_foreach(
        json_object_get(json_array_get(json_object_get(result, "plans"), 0), "steps"), i, step)
        plan = text_of("%s%s%s", plan, i ? " " : "", json_string_value(step));
    return plan;
}

static void assert_works(const char *name, const char *steps, const char *horizon) {
    const char *folder = procedure(name), *take = fixture("format-1/new.mp4");
    g_autoptr(json_t) result =
        parse_json(assert_done(stepwise("segment", folder, take, "--json")).out);
    assert_string_equal(steps_of(result, "new"), steps);
    assert_string_equal(
        best_plan(assert_done(stepwise("plan", folder, "--start", text_of("%s@1", take), "--goal",
                                       text_of("%s@25", take), "--horizon", horizon, "--json"))
                      .out),
        steps);
    assert_done(stepwise("find", folder, text_of("%s@1", take)));
    assert_done(stepwise("rename", folder, "step-1", "first"));
    assert_contains(assert_done(stepwise("graph", folder)).out, "first");
}

TEST(the_default_method_and_planner_still_work) {
    assert_works("default", "step-1 step-2 step-3", "3");
}

TEST(opel_and_ext_mgail_still_work) {
    assert_works("papers", "step-1 step-2 step-3", "3");
}

static const char *copy_of(const char *name) {
    assert_done(run("cp", "-r", fixture("format-1/default"), scratch("%s", name)));
    return scratch("%s", name);
}

TEST(reading_changes_nothing_so_a_folder_may_be_read_only) {
    const char *folder = copy_of("read-only"), *take = fixture("format-1/new.mp4");
    assert_done(run("chmod", "-R", "a-w", folder));
    Run segmented = stepwise("segment", folder, take),
        compared = run("diff", "-r", folder, fixture("format-1/default"));
    assert_done(run("chmod", "-R", "u+w", folder));
    assert_done(segmented);
    assert_done(compared);
}

TEST(an_update_writes_format_2_with_the_edits_recipe_and_planner) {
    const char *folder = copy_of("migrated"), *path = scratch("migrated/procedure.json");
    const char *sheet = scratch("migrated/segments.csv");
    edit_file(sheet, "take-02,0.000,", "take-02,0.500,");
    edit_file(path, "\"optional\": false", "\"optional\": true");
    g_autoptr(json_t) before = parse_json(contents_of(path));
    assert_done(stepwise("relearn", folder));
    g_autoptr(json_t) after = parse_json(contents_of(path));
    assert_int_equal(json_get_number(after, "format_version"), 2);
    const char *const kept[] = {"steps", "edges", "recipe", "planner"};
    for (size_t i = 0; i < G_N_ELEMENTS(kept); i++)
        assert_true(json_equal(json_object_get(before, kept[i]), json_object_get(after, kept[i])));
    assert_true(g_regex_match_simple("\ntake-02,0.500,[^\n]*,\n", contents_of(sheet), 0, 0));
    assert_false(g_regex_match_simple("\ntake-0[13][^\n]*,\n", contents_of(sheet), 0, 0));
}

TEST(labels_from_before_a_correction_leave_it) {
    const char *folder = copy_of("corrected"), *sheet = scratch("corrected/segments.csv");
    g_autoptr(GRegex) confidences = g_regex_new(",[^,\n]*$", G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *labels = g_regex_replace(confidences, contents_of(sheet), -1, 0, "", 0, NULL);
    edit_file(sheet, "take-02,0.000,", "take-02,0.500,");
    assert_done(stepwise("relearn", folder, "--labels", scratch_file("labels.csv", labels)));
    assert_contains(contents_of(sheet), "take-02,0.500,");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_default_method_and_planner_still_work),
        cmocka_unit_test(reading_changes_nothing_so_a_folder_may_be_read_only),
        cmocka_unit_test(an_update_writes_format_2_with_the_edits_recipe_and_planner),
        cmocka_unit_test(labels_from_before_a_correction_leave_it),
        cmocka_unit_test(opel_and_ext_mgail_still_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
