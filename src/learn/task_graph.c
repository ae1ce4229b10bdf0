#include "learn/task_graph.h"

#include "base/limits.h"
#include "learn/graph/loop_search.h"
#include "learn/graph/search.h"

bool task_graph_learn(TaskGraph *graph, const Segments *segments, GError **error) {
    g_auto(Orders) orders = {0};
    if (!orders_gather(&orders, graph, segments, error))
        return false;
    int recordings = (int)orders.recordings->len;
    for (int i = 0; i < orders.steps; i++) {
        task_graph_step(graph, i)->optional = recordings - orders.having[i] > RARE * recordings;
        task_graph_step(graph, i)->repeats = orders.repeats[i];
    }
    if (!graph->loops_edited)
        loops_find(graph, segments);
    for (int i = 0; i < orders.steps; i++)
        task_graph_step(graph, i)->repeats |= task_graph_loop_of(graph, i) >= 0;
    return prerequisites_find(&orders, g_array_set_size(graph->edges, 0), error);
}

static bool add_named_steps(TaskGraph *graph, const Segments *segments, GError **error) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (int i = 0; i < segments->count; i++) {
        const Segment *row = &segments->rows[i];
        if (segment_is_background(row) || !g_hash_table_add(seen, (char *)row->step))
            continue;
        if (task_graph_size(graph) == LIMIT_STEPS)
            return fail(error, ERROR_LIMIT,
                        "the labels name more than the limit of %d steps; give one task at a time",
                        LIMIT_STEPS);
        task_graph_add_step(graph, row->step);
    }
    return true;
}

TaskGraph *task_graph_from_segments(const Segments *segments, GError **error) {
    g_autoptr(TaskGraph) named = task_graph_new(), graph = task_graph_new();
    g_auto(Orders) orders = {0};
    if (!add_named_steps(named, segments, error) || !orders_gather(&orders, named, segments, error))
        return NULL;
    for (int rank = 0; rank < orders.steps; rank++)
        task_graph_add_step(graph, task_graph_step(named, orders.usual[rank])->name);
    return task_graph_learn(graph, segments, error) ? g_steal_pointer(&graph) : NULL;
}
