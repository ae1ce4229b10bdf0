/* Relinking and previews. tests/python/test_pages.py tests what the pages do in a browser. */
#include "support/support.h"

/* A procedure of three takes in NAME/truck, whose videos have moved to NAME/archive. */
static const char *learn_and_move(const char *name) {
    const char *procedure = scratch("%s/truck", name), *videos = scratch("%s/recordings", name);
    assert_done(stepwise("demo", scratch("%s", name), "--recordings", "3", "--size", "32x24",
                         "--fps", "2"));
    assert_done(stepwise("learn", videos, "-o", procedure, "--backbone", "basic", "--fps", "1",
                         "--steps", "3"));
    assert_done(run("mv", videos, scratch("%s/archive", name)));
    return procedure;
}

static double number_in(Run done, const char *key) {
    g_autoptr(json_t) result = parse_json(done.out);
    return json_get_number(result, key);
}

TEST(only_a_file_that_can_be_the_recording_is_linked) {
    const char *procedure = learn_and_move("a"), *archive = scratch("a/archive");
    assert_done(run("mv", scratch("a/archive/take-01.mp4"), scratch("a/archive/take-01.MOV")));
    assert_done(run("cp", scratch("a/archive/take-02.mp4"), scratch("a/archive/old/take-02.mp4")));
    assert_done(run("ffmpeg", "-y", "-i", scratch("a/archive/take-02.mp4"), "-t", "3", "-c", "copy",
                    scratch("a/archive/take-03.mp4")));
    Run done = assert_done(stepwise("report", procedure, "--recordings", archive, "--json"));
    assert_near(number_in(done, "relinked"), 1, 0);
    assert_contains(done.err, "take-02.mp4 is not linked: several files");
    assert_contains(done.err, "take-03.mp4 is not linked: the file of that name is shorter");
    assert_contains(contents_of(scratch("a/truck/report.html")), "../archive/take-01.MOV");

    /* The folder's name now tells the two apart. */
    assert_done(run("mv", scratch("a/archive/old"), scratch("a/archive/recordings")));
    assert_done(stepwise("report", procedure, "--recordings", archive));
    assert_contains(contents_of(scratch("a/truck/procedure.json")),
                    "../archive/recordings/take-02.mp4");
}

TEST(previews_need_the_videos_once_and_then_outlast_them) {
    const char *procedure = learn_and_move("b"), *archive = scratch("b/archive");
    Run done = assert_done(stepwise("report", procedure, "--previews", "--json"));
    assert_near(number_in(done, "previews"), 0, 0);
    assert_contains(done.err, "take-01.mp4 has moved");
    assert_done(stepwise("report", procedure, "--recordings", archive, "--previews"));
    assert_done(run("rm", "-r", archive));
    done = assert_done(stepwise("report", procedure, "--previews", "--json"));
    assert_near(number_in(done, "previews"), 3, 0);
    assert_contains(contents_of(scratch("b/truck/report.html")), "\"preview\":\"previews/");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_file_that_can_be_the_recording_is_linked),
        cmocka_unit_test(previews_need_the_videos_once_and_then_outlast_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
