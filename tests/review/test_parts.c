#include "support/support.h"

#include "math/linear.h"
#include "media/picture.h"
#include "review/deviations.h"
#include "review/pauses.h"
#include "review/time_study.h"
#include "review/warp.h"

#include <string.h>

static const float BEND = 0.2F;
enum { MOST_ROWS = 6 };

typedef struct {
    Matrix a, b;
    int first[MOST_ROWS], last[MOST_ROWS]; /* the rows of b with each row of a, so far */
    double least, partner[MOST_ROWS];
} Paths;

static void try_paths(Paths *paths, int i, int j, double total, double weight, double extra) {
    if (i == paths->a.rows || j == paths->b.rows)
        return;
    total += extra + weight * (1 - vector_dot(matrix_row(paths->a, i), matrix_row(paths->b, j), 3));
    paths->last[i] = j;
    if (i == paths->a.rows - 1 && j == paths->b.rows - 1 && total < paths->least) {
        paths->least = total;
        for (int row = 0; row <= i; row++)
            paths->partner[row] = (paths->first[row] + paths->last[row]) / 2.0;
    }
    for (int across = 0; across < 2 && i + 1 < MOST_ROWS; across++) {
        paths->first[i + 1] = j + across;
        try_paths(paths, i + 1, j + across, total, 1 + across, across ? 0 : BEND);
    }
    try_paths(paths, i, j + 1, total, 1, BEND);
}

TEST(warping_takes_the_cheapest_of_all_paths) {
    Random random = random_seeded(1, 0);
    for (int trial = 0; trial < 60; trial++) {
        g_auto(Matrix) a = random_matrix(&random, 1 + random_below(&random, MOST_ROWS), 3);
        g_auto(Matrix) b = random_matrix(&random, 1 + random_below(&random, MOST_ROWS), 3);
        Paths paths = {a, b, .least = INFINITY};
        try_paths(&paths, 0, 0, 0, 1, 0);
        double partner[MOST_ROWS];
        assert_ok(warp_rows(a, b, BEND, partner, &error));
        for (int i = 0; i < a.rows; i++)
            assert_near(partner[i], paths.partner[i], 0);
    }
}

enum { STEPS = 6 };

static TaskGraph *random_graph(Random *random) {
    TaskGraph *graph = task_graph_new();
    for (int after = 0; after < STEPS; after++) {
        task_graph_add_step(graph, text_of("%d", after));
        for (int before = 0; before < after; before++)
            if (random_below(random, 3) == 0)
                g_array_append_val(graph->edges, ((Edge){before, after}));
    }
    return graph;
}

TEST(without_the_blamed_steps_no_rule_is_broken_and_each_broke_one) {
    Random random = random_seeded(2, 0);
    for (int trial = 0; trial < 200; trial++) {
        g_autoptr(TaskGraph) graph = random_graph(&random);
        g_auto(Rules) rules = {{graph}, STEPS, task_graph_closure_new(graph, NULL)};
        int order[STEPS] = {0, 1, 2, 3, 4, 5};
        random_shuffle(&random, order, STEPS);
        g_autoptr(GArray) visits = g_array_new(false, false, sizeof(Visit));
        for (int i = 0; i < STEPS - 1; i++)
            g_array_append_val(visits, ((Visit){order[i], i, i + 1}));
        g_autoptr(GArray) found = order_deviations_new(visits, &rules, STEPS - 1);
        bool blamed[STEPS] = {false};
        for (guint i = 0; i < found->len; i++) {
            Deviation each = g_array_index(found, Deviation, i);
            blamed[each.step] = true;
            assert_int_equal(each.kind == DEVIATION_SKIPPED, each.step == order[STEPS - 1]);
            if (each.kind == DEVIATION_OUT_OF_ORDER)
                assert_true(each.early ? rules_before(&rules, each.other, each.step)
                                       : rules_before(&rules, each.step, each.other));
        }
        assert_true(blamed[order[STEPS - 1]]);
        for (int i = 0; i < STEPS; i++)
            for (int j = i + 1; j < STEPS; j++)
                assert_true(blamed[order[i]] || blamed[order[j]] ||
                            !rules_before(&rules, order[j], order[i]));
    }
}

TEST(a_scrap_in_the_right_place_does_not_excuse_a_step_done_early) {
    g_autoptr(TaskGraph) graph = task_graph_new();
    task_graph_add_step(graph, "first");
    task_graph_add_step(graph, "second");
    g_array_append_val(graph->edges, ((Edge){0, 1}));
    g_auto(Rules) rules = {{graph}, 2, task_graph_closure_new(graph, NULL)};
    g_autoptr(GArray) visits = g_array_new(false, false, sizeof(Visit));
    g_array_append_vals(visits, ((Visit[]){{1, 0, 10}, {0, 10, 20}, {1, 20, 25}}), 3);
    g_autoptr(GArray) found = order_deviations_new(visits, &rules, 25);
    assert_int_equal(found->len, 2);
    assert_int_equal(g_array_index(found, Deviation, 0).first, 20);
    assert_int_equal(g_array_index(found, Deviation, 1).kind, DEVIATION_OUT_OF_ORDER);
    assert_int_equal(g_array_index(found, Deviation, 1).step, 1);
}

TEST(a_time_study_adds_up) {
    g_autoptr(TaskGraph) graph = task_graph_new();
    task_graph_add_step(graph, "steady");
    task_graph_add_step(graph, "=SUM(A1)");
    g_autoptr(GPtrArray) cycles = recordings_new();
    g_autoptr(Segments) segments = segments_new();
    for (int i = 0; i < 3; i++) {
        Recording *cycle = recording_new(text_of("s#%d", i + 1), "s.mp4", RECORDING_VIDEO);
        g_ptr_array_add(cycles, cycle);
        cycle->rate = 4;
        cycle->start = 20 * i;
        cycle->end = cycle->start + 10 + 2 * i;
        assert_ok(segments_add(
            segments, (Segment){cycle->name, cycle->start, cycle->start + 4, "steady"}, &error));
        assert_ok(segments_add(
            segments, (Segment){cycle->name, cycle->start + 5, cycle->end, "=SUM(A1)"}, &error));
    }
    g_autoptr(json_t) study = time_study_new(graph, cycles, segments, NULL);
    assert_near(json_get_number(study, "resolution"), 0.25, 0);
    assert_near(json_get_number(json_object_get(study, "cycle_time"), "deviation"), 2, 1e-9);
    assert_near(json_get_number(json_object_get(study, "idle"), "mean"), 1, 1e-9);
    assert_near(json_get_number(json_object_get(study, "between"), "median"), 9, 1e-9);
    assert_string_equal(json_get_text(study, "slowest"), "s#3");
    assert_string_equal(json_get_text(study, "most_variable"), "=SUM(A1)");
    g_autofree char *csv = time_study_to_csv(study);
    assert_null(strstr(csv, ",=SUM"));
}

/* A bar on a dark ground at one place, blended with a share of the same at another. */
static void add_bar(Recording *recording, int place, int other, double share) {
    g_auto(Picture) picture = {0};
    assert_ok(picture_alloc(&picture, 96, 72, &error));
    for (size_t i = 0; i < picture_bytes(picture); i++) {
        int x = (int)(i / 3 % 96);
        picture.rgb[i] = (uint8_t)(30 + 200 * ((1 - share) * (abs(x - place) < 12) +
                                               share * (abs(x - other) < 12)));
    }
    Thumbnail thumbnail = {recording->thumbnails->len + 0.5};
    assert_ok(thumbnail.jpeg = picture_to_jpeg(picture, &error));
    g_array_append_val(recording->thumbnails, thumbnail);
}

TEST(a_cross_fade_is_a_pause_and_a_move_is_none) {
    g_autoptr(Recording) recording = recording_new("shift", "shift.mp4", RECORDING_VIDEO);
    for (int i = 0; i < 36; i++) {
        if (i >= 16 && i < 20)
            add_bar(recording, 72, 12, (i - 15) / 5.0);
        else
            add_bar(recording, 12 + 4 * (i % 20), 0, 0);
    }
    recording->rate = 1;
    recording->end = 36;
    assert_ok(matrix_alloc(&recording->features, 36, 1, &error));
    for (int t = 0; t < 36; t++)
        recording->features.data[t] = (float)t;
    g_autofree Rest *idle = NULL;
    assert_ok(idle = idle_rows_new(recording, &error));
    for (int t = 0; t < 36; t++)
        assert_int_equal(idle[t] > 0, t >= 16 && t < 20);
}

TEST(calm_work_after_a_cut_is_no_pause_where_the_pauses_were_edited_out) {
    enum { LAP = 40, CALM = 5, ROWS = 3 * LAP };
    g_autoptr(Recording) recording = recording_new("shift", "shift.npy", RECORDING_TABLE);
    recording->rate = 4;
    assert_ok(matrix_alloc(&recording->features, ROWS, 1, &error));
    float *place = recording->features.data;
    for (int t = 0; t < ROWS; t++)
        place[t] = t % LAP == 0 ? 0 : place[t - 1] + (t % LAP <= CALM ? 0.2F : 1);
    g_autofree Rest *idle = NULL;
    assert_ok(idle = idle_rows_new(recording, &error));
    Span gap = break_within(recording, idle, (Span){LAP - 10, LAP + 10}, 0);
    assert_int_equal(gap.first, LAP - 1);
    assert_int_equal(gap.end, LAP + 1);
}

TEST(other_footage_between_two_cuts_is_a_pause) {
    enum { ROWS = 120, FIRST = 50, END = 70 };
    g_autoptr(Recording) recording = recording_new("shift", "shift.npy", RECORDING_TABLE);
    recording->rate = 4;
    assert_ok(matrix_alloc(&recording->features, ROWS, 3, &error));
    for (int t = 0; t < ROWS; t++) {
        float *row = matrix_row(recording->features, t);
        row[0] = sinf(0.2F * (float)t);
        row[1] = cosf(0.2F * (float)t);
        row[2] = t >= FIRST && t < END ? 3 : 0;
    }
    g_autofree Rest *idle = NULL;
    assert_ok(idle = idle_rows_new(recording, &error));
    for (int t = 0; t < ROWS; t++)
        assert_int_equal(idle[t] > 0, t >= FIRST - 1 && t <= END);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(warping_takes_the_cheapest_of_all_paths),
        cmocka_unit_test(without_the_blamed_steps_no_rule_is_broken_and_each_broke_one),
        cmocka_unit_test(a_scrap_in_the_right_place_does_not_excuse_a_step_done_early),
        cmocka_unit_test(a_time_study_adds_up),
        cmocka_unit_test(a_cross_fade_is_a_pause_and_a_move_is_none),
        cmocka_unit_test(other_footage_between_two_cuts_is_a_pause),
        cmocka_unit_test(calm_work_after_a_cut_is_no_pause_where_the_pauses_were_edited_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
