#include "learn/task_graph.h"

#include "base/limits.h"

static int first_row(SegmentRun run, const char *step) {
    for (int i = 0; i < run.count; i++)
        if (g_str_equal(run.rows[i].step, step))
            return i;
    return -1;
}

Precedence precedence_count(const Segments *segments, const char *a, const char *b) {
    Precedence count = {0};
    for (SegmentRun run = {0}; segments_next_run(segments, &run);) {
        int first_a = first_row(run, a), first_b = first_row(run, b);
        count.both += first_a >= 0 && first_b >= 0;
        count.before += first_a >= 0 && first_a < first_b;
    }
    return count;
}

bool task_graph_learn(TaskGraph *graph, const Segments *segments, GError **error) {
    int size = task_graph_size(graph);
    g_array_set_size(graph->edges, 0);
    for (int a = 0; a < size; a++) {
        Step *step = task_graph_step(graph, a);
        step->optional = step->repeats = false;
        for (SegmentRun run = {0}; segments_next_run(segments, &run);) {
            int times = 0;
            for (int i = 0; i < run.count; i++)
                times += g_str_equal(run.rows[i].step, step->name);
            step->optional |= times == 0;
            step->repeats |= times > 1;
        }
        for (int b = a + 1; b < size; b++) {
            Precedence count =
                precedence_count(segments, step->name, task_graph_step(graph, b)->name);
            if (count.both > 0 && count.before == count.both)
                g_array_append_val(graph->edges, ((Edge){a, b}));
        }
    }
    g_autofree bool *before = task_graph_closure_new(graph, error);
    if (!before)
        return false;
    for (guint i = graph->edges->len; i-- > 0;) {
        Edge edge = g_array_index(graph->edges, Edge, i);
        bool implied = false;
        for (int via = 0; via < size; via++)
            implied |= before[edge.before * size + via] && before[via * size + edge.after];
        if (implied)
            g_array_remove_index(graph->edges, i);
    }
    return true;
}

TaskGraph *task_graph_from_segments(const Segments *segments, GError **error) {
    g_autoptr(TaskGraph) graph = task_graph_new();
    for (int i = 0; i < segments->count && task_graph_size(graph) < LIMIT_STEPS; i++)
        if (!segment_is_background(&segments->rows[i]) &&
            task_graph_find(graph, segments->rows[i].step) < 0)
            task_graph_add_step(graph, segments->rows[i].step);
    return task_graph_learn(graph, segments, error) ? g_steal_pointer(&graph) : NULL;
}
