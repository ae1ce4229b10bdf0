#include "support/support.h"

#include "formats/segment_files.h"

#define TINY "--size", "32x24", "--fps", "2"

static const char *order_of(const Segments *labels, const char *recording) {
    SegmentRun rows = segments_of(labels, recording);
    const char *order = "";
    for (int i = 0; i < rows.count; i++)
        if (!segment_is_background(&rows.rows[i]))
            order = text_of("%s%s ", order, rows.rows[i].step);
    return order;
}

static Segments *labels_new(const char *path) {
    Segments *labels = NULL;
    assert_ok(labels = segments_read(path, (SegmentFileOptions){0}, &error));
    return labels;
}

TEST(three_takes_show_every_order_and_say_that_they_are_synthetic) {
    Run made = assert_done(stepwise("demo", scratch("orders"), "--recordings", "3", TINY));
    assert_contains(made.out, "Synthetic");
    g_autoptr(Segments) labels = labels_new(scratch("orders/labels.csv"));
    assert_string_equal(order_of(labels, "take-01"),
                        "place-chassis fit-wheels fit-cab tighten-screws paint-stripe pack ");
    assert_string_equal(order_of(labels, "take-02"),
                        "place-chassis fit-cab fit-wheels tighten-screws paint-stripe pack ");
    assert_string_equal(order_of(labels, "take-03"),
                        "place-chassis fit-wheels fit-cab tighten-screws pack ");
    g_autoptr(Segments) faulty = labels_new(scratch("orders/new-labels.csv"));
    assert_null(strstr(order_of(faulty, "skipped"), "tighten-screws"));
    assert_contains(order_of(faulty, "misplaced"), "tighten-screws fit-wheels");

    SegmentRun rows = segments_of(labels, "take-01");
    Run probed = run("ffprobe", "-v", "error", "-of", "csv=p=0", "-show_entries", "stream=duration",
                     scratch("orders/recordings/take-01.mp4"));
    assert_near(g_ascii_strtod(probed.out, NULL), rows.rows[rows.count - 1].end, 1e-3);
    for (int i = 0; i < rows.count; i++)
        assert_near(rows.rows[i].start, i ? rows.rows[i - 1].end : 0, 1e-9);
}

TEST(a_seed_gives_the_same_videos_whatever_the_threads) {
    const char *runs[][3] = {{"a", "1", "5"}, {"b", "2", "5"}, {"c", "1", "6"}};
    for (size_t i = 0; i < G_N_ELEMENTS(runs); i++)
        assert_done(stepwise("demo", scratch("%s", runs[i][0]), "--recordings", "1", TINY,
                             "--threads", runs[i][1], "--seed", runs[i][2]));
    assert_int_equal(run("diff", "-r", scratch("a"), scratch("b")).status, 0);
    assert_int_equal(run("diff", "-r", scratch("a/recordings"), scratch("c/recordings")).status, 1);
}

TEST(a_smaller_demo_replaces_a_larger_one_whole) {
    assert_done(stepwise("demo", scratch("again"), "--recordings", "3", TINY));
    assert_done(stepwise("demo", scratch("again"), "--recordings", "1", TINY));
    assert_string_equal(run("ls", "-A", scratch("again/recordings")).out, "take-01.mp4\n");
}

TEST(a_users_own_files_are_never_replaced) {
    const char *labels = scratch_file("mine/labels.csv", "my work");
    assert_refused(stepwise("demo", scratch("mine"), TINY), "labels.csv is there already");
    assert_string_equal(contents_of(labels), "my work");
    assert_refused(stepwise("demo", scratch("sized"), "--size", "96"), "give WxH");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(three_takes_show_every_order_and_say_that_they_are_synthetic),
        cmocka_unit_test(a_seed_gives_the_same_videos_whatever_the_threads),
        cmocka_unit_test(a_smaller_demo_replaces_a_larger_one_whole),
        cmocka_unit_test(a_users_own_files_are_never_replaced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
