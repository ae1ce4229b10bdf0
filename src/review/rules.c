#include "review/rules.h"

#include "math/quantile.h"

/* Rows that a usual segment is averaged down to: more place boundaries better, and cost time. */
static const int USUAL_ROWS = 20;
static const float LARGEST_SIZE = 1.5F;

static double segment_time(const Segments *segments, const char *step, double share) {
    g_autoptr(GArray) times = g_array_new(false, false, sizeof(double));
    for (const Segment *row = segments->rows; row < segments->rows + segments->count; row++) {
        double time = row->end - row->start;
        if (step ? g_str_equal(row->step, step) : !segment_is_background(row))
            g_array_append_val(times, time);
    }
    if (times->len == 0)
        return 0;
    return quantile_of((double *)times->data, (int)times->len, share);
}

static void measure_steps(Rules *rules) {
    double rate = recordings_at(rules->reference.recordings, 0)->rate;
    double usual = fmax(segment_time(rules->reference.segments, NULL, 0.5), 1 / rate);
    rules->rate = fmin(rate, USUAL_ROWS / usual);
    rules->usual = (float)(usual * rules->rate);
    for (int step = 0; step < rules->steps; step++) {
        const char *name = task_graph_step(rules->reference.graph, step)->name;
        double brief = segment_time(rules->reference.segments, name, 0.25);
        rules->size[step] = (float)fmin(fmax(brief, 1 / rate) / usual, LARGEST_SIZE);
        rules->brief[step] = (float)fmax(brief * rules->rate, 1);
    }
}

/* A move is as surprising as the step that it would take to explain it away. */
static float surprise_of(const Rules *rules, int from, int to) {
    int ends = rules->steps;
    if (from < ends && to < ends && (from == to || rules_before(rules, to, from)))
        return fminf(rules->size[from], rules->size[to]);
    float passed = 0;
    for (int step = 0; step < rules->steps; step++)
        if (!task_graph_step(rules->reference.graph, step)->optional &&
            (from == ends || rules_before(rules, from, step)) &&
            (to == ends || rules_before(rules, step, to)))
            passed = fmaxf(passed, rules->size[step]);
    return passed;
}

/* Where steps repeat, the graph does not say which returns are usual; the demonstrations do. */
static void allow_usual_returns(Rules *rules) {
    const TaskGraph *graph = rules->reference.graph;
    for (SegmentRun run = {0}; segments_next_run(rules->reference.segments, &run);)
        for (int i = 0, from = -1; i < run.count; i++) {
            int to = task_graph_find(graph, run.rows[i].step);
            if (to < 0)
                continue;
            if (from >= 0 && from != to &&
                (task_graph_step(graph, from)->repeats || task_graph_step(graph, to)->repeats))
                matrix_row(rules->surprise, from)[to] /= 2;
            from = to;
        }
}

bool rules_make(Rules *rules, Reference reference, GError **error) {
    int steps = task_graph_size(reference.graph);
    *rules = (Rules){reference, steps, .size = g_new(float, steps), .brief = g_new(float, steps)};
    rules->before = task_graph_closure_new(reference.graph, error);
    if (!rules->before || !matrix_alloc(&rules->surprise, steps + 1, steps + 1, error))
        return false;
    measure_steps(rules);
    for (int from = 0; from <= steps; from++)
        for (int to = 0; to <= steps; to++)
            matrix_row(rules->surprise, from)[to] = surprise_of(rules, from, to);
    allow_usual_returns(rules);
    return true;
}

void rules_clear(Rules *rules) {
    g_free(rules->before);
    g_free(rules->size);
    g_free(rules->brief);
    matrix_clear(&rules->surprise);
}
