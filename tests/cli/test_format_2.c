/* A procedure of format 2 that was told in every way. It must never be written again: every later
 * version has to open it, and give these answers. */
#include "support/takes.h"

#include <string.h>

#define STEPS "place-chassis fit-wheels fit-cab tighten-screws paint-stripe box"

static const char *copy_of(const char *name) {
    assert_done(run("cp", "-r", fixture("format-2/told"), scratch("%s", name)));
    return scratch("%s", name);
}

static void assert_finds_the_steps(const char *folder) {
    g_autoptr(json_t) result = parse_json(
        assert_done(stepwise("segment", folder, fixture("format-1/new.mp4"), "--json")).out);
    assert_string_equal(steps_of(result, "new"), STEPS);
}

TEST(its_model_and_planner_still_work) {
    const char *folder = copy_of("read");
    assert_finds_the_steps(folder);
    assert_contains(assert_done(stepwise("plan", folder, "--from-step", "tighten-screws",
                                         "--to-step", "box", "--horizon", "3"))
                        .out,
                    "paint-stripe");
}

TEST(an_update_keeps_every_word_and_follows_a_former_name) {
    const char *folder = copy_of("updated"), *sheet = scratch("updated/segments.csv");
    edit_file(sheet, ",box,", ",pack,");
    assert_done(stepwise("relearn", folder));
    assert_finds_the_steps(folder);
    for (const char *const *name = (const char *[]){"marks", "transcripts", "outline", NULL}; *name;
         name++)
        assert_string_equal(contents_of(scratch("updated/%s.csv", *name)),
                            contents_of(fixture(text_of("format-2/told/%s.csv", *name))));
    assert_contains(contents_of(sheet), "take-01,0.500,3.200,place-chassis,,checked\n");
    assert_null(strstr(contents_of(sheet), "pack"));
    assert_contains(contents_of(scratch("updated/procedure.json")),
                    "\"marked_every\": [\n    \"take-02\"\n  ]");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(its_model_and_planner_still_work),
        cmocka_unit_test(an_update_keeps_every_word_and_follows_a_former_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
