#include "support/support.h"

static double figure_of(Run result, const char *name) {
    g_autoptr(json_t) figures = parse_json(assert_done(result).out);
    require(json_is_number(json_object_get(figures, name)));
    return json_number_value(json_object_get(figures, name));
}

TEST(a_planner_that_looks_at_pixels_is_stored_asked_and_scored) {
    const char *procedure = scratch("procedure"), *videos = scratch("demo/recordings");
    const char *labels = scratch("demo/labels.csv");
    assert_done(
        stepwise("demo", scratch("demo"), "--recordings", "2", "--size", "32x24", "--fps", "2"));
    assert_done(stepwise("train-planner", procedure, videos, "--labels", labels, "--backbone",
                         "basic", "--fps", "1", "--planner", "ext-mgail", "--set",
                         "mgail.updates=1"));
    const char *stored = contents_of(scratch("procedure/procedure.json"));
    assert_contains(stored, "context reconstruction error");
    assert_contains(stored, "\"contexts\"");

    Run planned =
        assert_done(stepwise("plan", procedure, "--start", scratch("demo/start.jpg"), "--goal",
                             scratch("demo/goal.jpg"), "--horizon", "4", "--json"));
    g_autoptr(json_t) result = parse_json(planned.out);
    const json_t *best = json_array_get(json_object_get(result, "plans"), 0);
    assert_int_equal(json_array_size(json_object_get(best, "steps")), 4);

    /* Two recordings of six steps have four windows of five. */
    Run scored =
        stepwise("eval", "plan", procedure, videos, "--labels", labels, "--horizon", "5", "--json");
    assert_near(figure_of(scored, "windows"), 4, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_planner_that_looks_at_pixels_is_stored_asked_and_scored),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
