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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_default_method_and_planner_still_work),
        cmocka_unit_test(opel_and_ext_mgail_still_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
