/* Feature tables through the store: rates, stretches, the time axis and faults. */
#include "features/table.h"
#include "formats/npy.h"
#include "support/sampling.h"
#include "support/support.h"

#include <stdlib.h>

/* The value in row i and column j is 1000 i + j. */
static const char *table(const char *name, int rows, int cols) {
    g_auto(Matrix) matrix = {0};
    assert_ok(matrix_alloc(&matrix, rows, cols, &error));
    for (int i = 0; i < rows * cols; i++)
        matrix.data[i] = (float)(1000.0 * div(i, cols).quot + i % cols);
    assert_ok(npy_write(scratch("%s.npy", name), matrix, &error));
    return scratch("%s.npy", name);
}

static void assert_shape(Sampling *sampling, int index, int rows, int cols) {
    assert_int_equal(sampling_rows(sampling, index).rows, rows);
    assert_int_equal(sampling_rows(sampling, index).cols, cols);
}

TEST(the_rate_gives_the_times_and_a_list_cuts_whole_rows) {
    g_autoptr(Sampling) whole = sampled(table("cut/a", 100, 3), "rate=4");
    assert_near(recordings_at(whole->recordings, 0)->end, 25, 0);
    assert_shape(whole, 0, 100, 3);
    g_autoptr(Sampling) cut = sampled(
        scratch_file("cut/list.csv", "recording,file,start,end\nx,a.npy,2.05,5\ny,a.npy,24,99\n"),
        "rate=4");
    assert_shape(cut, 0, 12, 3);
    assert_near(sampling_rows(cut, 0).data[0], 8000, 0);
    assert_near(recordings_at(cut->recordings, 0)->start, 2, 0);
    assert_shape(cut, 1, 4, 3);
    assert_contains(cut->said->str, "a.npy ends at 25 s, so 'y' ends there");
    assert_fails(
        sampling_prepare(cut, scratch_file("cut/late.csv", "recording,file,start\nz,a.npy,30\n"),
                         &error),
        "nothing of 'z' is in it");
}

TEST(a_procedure_reads_new_tables_at_its_own_rate) {
    g_autoptr(Sampling) learned = sampled(table("own/a", 30, 3), "rate=5");
    g_autoptr(Sampling) later = sampling_new("");
    later->recipe = feature_store_recipe(learned->store);
    assert_ok(sampling_prepare(later, table("own/b", 60, 3), &error));
    assert_near(recordings_at(later->recordings, 0)->end, 12, 0);
    settings_put(later->settings, "rate", "15");
    assert_ok(sampling_prepare(later, scratch("own/b.npy"), &error));
    assert_shape(later, 0, 20, 3);
    assert_near(matrix_row(sampling_rows(later, 0), 10)[0], 31000, 0);
    assert_near(recordings_at(later->recordings, 0)->frame_rate, 15, 0);
    assert_fails(sampling_prepare(later, table("own/c", 60, 4), &error),
                 "c.npy has 4 columns but the procedure has 3");
}

TEST(time_runs_along_the_size_that_differs) {
    table("turned/a", 8, 50), table("turned/b", 8, 61), table("turned/c", 8, 47);
    g_autoptr(Sampling) turned = sampled(scratch("turned"), "");
    assert_shape(turned, 1, 61, 8);
    assert_near(matrix_row(sampling_rows(turned, 1), 60)[7], 7060, 0);
    g_autoptr(Sampling) later = sampling_new("");
    later->recipe = feature_store_recipe(turned->store);
    assert_ok(sampling_prepare(later, table("square", 8, 8), &error));
    assert_near(sampling_rows(later, 0).data[1], 1000, 0);
    assert_ok(sampling_prepare(later, table("usual", 20, 8), &error));
    assert_shape(later, 0, 20, 8);
}

TEST(shapes_that_leave_the_time_axis_open_are_asked_about) {
    g_autoptr(Sampling) s = sampling_new("");
    assert_fails(sampling_prepare(s, table("open/features/a", 512, 70), &error),
                 "give --time-axis rows or --time-axis columns");
    table("open/features/b", 512, 90);
    assert_fails(sampling_prepare(s, scratch("open"), &error), "--time-axis columns");
    g_autoptr(Sampling) told = sampled(scratch("open"), "time-axis=columns");
    assert_shape(told, 1, 90, 512);

    g_autofree char *lines = g_strnfill(70, '\n');
    scratch_file("open/groundTruth/a.txt", lines);
    assert_ok(sampling_prepare(s, scratch("open"), &error));
    assert_shape(s, 0, 70, 512);
}

TEST(a_table_of_another_width_is_named_even_when_lengths_are_equal) {
    table("widths/a", 40, 6), table("widths/b", 40, 5), table("widths/c", 40, 5);
    g_autoptr(Sampling) s = sampling_new("");
    assert_fails(sampling_prepare(s, scratch("widths"), &error),
                 text_of("a.npy has 6 columns but %s has 5", scratch("widths/b.npy")));
}

TEST(every_unreadable_table_is_listed_or_skipped) {
    table("bad/a", 9, 2);
    scratch_file("bad/b.txt", "1 2\nnone? 4\n5 6\n7 8\n");
    scratch_file("bad/c.npy", "not an array");
    g_autoptr(Sampling) s = sampling_new("");
    assert_fails(sampling_prepare(s, scratch("bad"), &error), "2 of 3 recordings cannot be read");
    assert_fails(sampling_prepare(s, scratch("bad"), &error), "b.txt:2");
    assert_fails(sampling_prepare(s, fixture("npy/pickled.npy"), &error), "numpy.save");
    g_autoptr(Sampling) skipping = sampled(scratch("bad"), "skip-bad=true");
    assert_int_equal(skipping->recordings->len, 1);
    assert_contains(skipping->said->str, "c.npy");
    assert_fails(sampling_prepare(skipping, scratch("bad/c.npy"), &error), "c.npy");
}

/* 50 rows a second from 1 s on, with nothing between 1.2 and 2 s. x is the row's number. */
static const char *logged(const char *name, const char *headings, bool swapped) {
    g_autoptr(GString) text = g_string_new(headings);
    for (int i = 0; i < 20; i++)
        g_string_append_printf(text, "\n%.2f,%d,%d", (i < 10 ? 1 : 1.8) + i / 50.0,
                               swapped ? -i : i, swapped ? i : -i);
    return scratch_file(name, text->str);
}

TEST(a_time_column_gives_the_times_unless_the_rate_disagrees) {
    const char *path = logged("log/a.csv", "time,x,y", false);
    for (int given = 0; given < 2; given++) {
        g_autoptr(Sampling) s = sampled(path, given ? "rate=50" : "");
        const Recording *read = recordings_at(s->recordings, 0);
        assert_true(read->rate == 50 && read->start == 1);
        assert_near(read->end, 2.2, 1e-9);
        assert_shape(s, 0, 60, 2);
        for (int i = 0; i < 60; i++)
            assert_near(matrix_row(sampling_rows(s, 0), i)[0], i < 50 ? MIN(i, 9) : i - 40, 0);
        assert_contains(s->said->str, "'time' as the time in seconds, 2 features ('x' to 'y')");
    }
    g_autoptr(Sampling) overruled = sampled(path, "rate=2"), later = sampling_new("");
    assert_contains(overruled->said->str, "says 50 rows a second; taking --rate 2");
    later->recipe = feature_store_recipe(overruled->store);
    assert_ok(sampling_prepare(later, path, &error));
    assert_near(recordings_at(later->recordings, 0)->end, 10, 0);
}

TEST(a_frame_counter_goes_by_the_rate_also_in_later_tables) {
    const char *path = scratch_file("poses.csv", "frame,x\n0,1\n5,2\n10,3\n20,4\n");
    g_autoptr(Sampling) s = sampled(path, "rate=25"), later = sampling_new("");
    later->recipe = feature_store_recipe(s->store);
    assert_ok(sampling_prepare(later, path, &error));
    assert_near(recordings_at(later->recordings, 0)->end, 1, 1e-9);
    assert_shape(later, 0, 5, 1);
    assert_memory_equal(sampling_rows(later, 0).data, ((float[]){1, 2, 3, 3, 4}),
                        5 * sizeof(float));
}

TEST(columns_are_paired_by_name) {
    g_autoptr(Sampling) learned = sampled(logged("named/a.csv", "time,x,y", false), "");
    g_autoptr(Sampling) later = sampling_new("");
    later->recipe = feature_store_recipe(learned->store);
    assert_ok(sampling_prepare(later, logged("named/b.csv", "Time,Y,X", true), &error));
    assert_memory_equal(sampling_rows(later, 0).data, sampling_rows(learned, 0).data,
                        120 * sizeof(float));
    assert_ok(sampling_prepare(later, scratch_file("named/c.csv", "z,y,x\n1,,3\n"), &error));
    assert_memory_equal(sampling_rows(later, 0).data, ((float[]){3, 0}), 2 * sizeof(float));
    assert_contains(later->said->str, "no value at all under 'y'");
    assert_contains(later->said->str, "the column 'z', which the procedure lacks");
    assert_fails(sampling_prepare(later, logged("named/d.csv", "time,z,x", true), &error),
                 "d.csv has no column of numbers 'y'");
}

TEST(a_format_1_recipe_reads_tables_by_position) {
    g_autoptr(json_t) recipe =
        parse_json("{\"version\": 1, \"source\": \"tables\", \"rate\": 2, \"columns\": 3}");
    g_autoptr(Sampling) s = sampling_new("");
    s->recipe = recipe;
    assert_ok(sampling_prepare(s, logged("old.csv", "Time (s),x,y", false), &error));
    assert_near(recordings_at(s->recordings, 0)->end, 10, 0);
    assert_memory_equal(matrix_row(sampling_rows(s, 0), 10), ((float[]){2, 10, -10}),
                        3 * sizeof(float));
}

TEST(eight_hours_at_100_a_second_are_sampled_within_the_limit) {
    g_autoptr(Sampling) s = sampled(table("shift", 2880000, 1), "rate=100");
    assert_near(recordings_at(s->recordings, 0)->end, 8 * 3600, 0);
    assert_shape(s, 0, 1440000, 1);
    assert_contains(s->said->str, "Taking 50 of the 100 rows a second");
}

TEST(fps_is_not_taken_for_a_tables_rate) {
    g_autoptr(Sampling) s = sampling_new("fps=25");
    assert_fails(sampling_prepare(s, table("fps", 9, 2), &error), "with --rate");
}

TEST(a_note_gives_the_times_until_its_table_is_replaced) {
    g_autoptr(Recording) stretch = recording_new("a", "a.mp4", RECORDING_VIDEO);
    stretch->start = 10.1, stretch->end = 15, stretch->rate = 2, stretch->frame_rate = 30;
    g_auto(Matrix) rows = random_matrix(&(Random){1}, 10, 4);
    g_auto(TableWriter) writer = table_writer(scratch("noted/a.npy"));
    assert_ok(table_writer_add((RowBlock){matrix_rows(rows, 0, 7), 0, 10}, &writer, &error) &&
              table_writer_add((RowBlock){matrix_rows(rows, 7, 3), 7, 10}, &writer, &error) &&
              table_writer_finish(&writer, stretch, NULL, &error));
    g_autoptr(Sampling) s = sampled(scratch("noted"), "");
    const Recording *read = recordings_at(s->recordings, 0);
    assert_true(read->start == 10.1 && read->end == 15 && read->rate == 2);
    assert_memory_equal(sampling_rows(s, 0).data, rows.data, 40 * sizeof(float));
    assert_fails(sampling_prepare(s, table("noted/a", 20, 4), &error),
                 "a.npy.json does not fit the 20 rows");
}

TEST(a_damaged_or_newer_recipe_is_refused) {
    const char *recipes[][2] = {
        {"{\"version\": 2}", "recipe of version 2"},
        {"{\"version\": 1, \"source\": \"tables\", \"rate\": 0, \"columns\": 3}", "damaged"},
        {"{\"version\": 1, \"source\": \"frames\", \"rate\": 1, \"columns\": 3}", "damaged"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(recipes); i++) {
        g_autoptr(json_t) recipe = parse_json(recipes[i][0]);
        g_autoptr(Sampling) s = sampling_new("");
        s->recipe = recipe;
        assert_fails(sampling_prepare(s, table("any", 3, 3), &error), recipes[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_rate_gives_the_times_and_a_list_cuts_whole_rows),
        cmocka_unit_test(a_procedure_reads_new_tables_at_its_own_rate),
        cmocka_unit_test(time_runs_along_the_size_that_differs),
        cmocka_unit_test(shapes_that_leave_the_time_axis_open_are_asked_about),
        cmocka_unit_test(a_table_of_another_width_is_named_even_when_lengths_are_equal),
        cmocka_unit_test(every_unreadable_table_is_listed_or_skipped),
        cmocka_unit_test(a_time_column_gives_the_times_unless_the_rate_disagrees),
        cmocka_unit_test(a_frame_counter_goes_by_the_rate_also_in_later_tables),
        cmocka_unit_test(columns_are_paired_by_name),
        cmocka_unit_test(a_format_1_recipe_reads_tables_by_position),
        cmocka_unit_test(eight_hours_at_100_a_second_are_sampled_within_the_limit),
        cmocka_unit_test(fps_is_not_taken_for_a_tables_rate),
        cmocka_unit_test(a_note_gives_the_times_until_its_table_is_replaced),
        cmocka_unit_test(a_damaged_or_newer_recipe_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
