/* Recordings that say little, or whose labels do not quite fit, all the way through `learn`. */
#include "support/counter.h"
#include "support/support.h"

/* 100 rows: one step for 40, and then another. */
static const char *two_steps(const char *folder, const char *extra_column) {
    Random random = random_seeded(1, 0);
    for (int take = 0; take < 3; take++) {
        g_autoptr(GString) text = g_string_new("");
        for (int row = 0; row < 100; row++)
            g_string_append_printf(text, "%d %d %s\n", 100 * (row < 40) + random_below(&random, 9),
                                   100 * (row >= 40) + random_below(&random, 9), extra_column);
        scratch_file(text_of("%s/recordings/%d.txt", folder, take), text->str);
    }
    return scratch("%s/recordings", folder);
}

static void assert_cut_at_40(const char *procedure, const char *recordings, const char *second) {
    Run segmented = assert_done(stepwise("segment", procedure, recordings, "--json"));
    g_autoptr(json_t) result = parse_json(segmented.out);
    const json_t *segments = json_object_get(result, "segments");
    assert_int_equal(json_array_size(segments), 6);
    for (int take = 0; take < 3; take++) {
        const json_t *segment = json_array_get(segments, 2 * take + 1);
        assert_string_equal(json_get_text(segment, "step"), second);
        assert_near(json_get_number(segment, "start"), 40, 1);
        assert_near(json_get_number(segment, "end"), 100, 0);
    }
}

TEST(a_constant_column_does_no_harm) {
    const char *recordings = two_steps("constant", "7"), *procedure = scratch("constant/out");
    assert_done(stepwise("learn", recordings, "--steps", "2", "-o", procedure));
    assert_cut_at_40(procedure, recordings, "step-2");
}

TEST(labels_that_outlast_the_rows_are_not_squeezed_onto_them) {
    const char *recordings = two_steps("longer", ""), *procedure = scratch("longer/out");
    g_autoptr(GString) labels = g_string_new("");
    for (int row = 0; row < 107; row++)
        g_string_append(labels, row < 40 ? "pour\n" : "stir\n");
    scratch_file("longer/groundTruth/0.txt", labels->str);
    scratch_file("longer/mapping.txt", "0 pour\n1 stir\n");
    assert_done(
        stepwise("learn", recordings, "--labels", scratch("longer/groundTruth"), "-o", procedure));
    assert_contains(contents_of(scratch("longer/out/segments.csv")), "0,0.000,40.000,pour");
    assert_cut_at_40(procedure, recordings, "stir");
}

TEST(black_videos_are_learned_from_without_nan) {
    for (int i = 0; i < 3; i++)
        ffmpeg("-f", "lavfi", "-i", text_of("color=black:64x32:d=%d", 3 + i),
               scratch("black/%d.mp4", i));
    Run learned =
        assert_done(stepwise("learn", scratch("black"), "--backbone", "basic", "--size", "32x16",
                             "--steps", "2", "-o", scratch("black-out"), "--json"));
    g_autoptr(json_t) result = parse_json(learned.out);
    assert_near(json_get_number(result, "recordings"), 3, 0);
    assert_true(json_is_false(json_object_get(result, "reliable")));
    assert_null(strstr(contents_of(scratch("black-out/segments.csv")), "nan"));
}

TEST(a_clip_of_one_frame_is_named_as_too_short) {
    counter("10", 3, scratch("short/a.mp4"));
    counter("10", 4, scratch("short/b.mp4"));
    counter("10", 0.1, scratch("short/c.mp4"));
    assert_refused(stepwise("learn", scratch("short"), "--backbone", "basic", "--size", "32x16",
                            "--steps", "2", "-o", scratch("short-out")),
                   "c.mp4 has 1 sample");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_constant_column_does_no_harm),
        cmocka_unit_test(labels_that_outlast_the_rows_are_not_squeezed_onto_them),
        cmocka_unit_test(black_videos_are_learned_from_without_nan),
        cmocka_unit_test(a_clip_of_one_frame_is_named_as_too_short),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
