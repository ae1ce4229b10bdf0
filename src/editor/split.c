#include "editor/split.h"

#include "base/loops.h"
#include "procedure/rows.h"
#include "procedure/saying.h"

static bool add_parts(Segments *parts, Segment row, double time, const char *second,
                      GError **error) {
    Segment rest = {row.recording, time, row.end, second, row.confidence};
    if (time - row.start < LEAST_OVERLAP || row.end - time < LEAST_OVERLAP)
        return true;
    row.end = time;
    row.notes = NULL; /* cutting carries them over */
    return segments_add(parts, row, error) && segments_add(parts, rest, error);
}

static bool cut_guesses(Procedure *procedure, const char *name, const char *second, double share,
                        GError **error) {
    g_autoptr(Segments) parts = segments_new();
    for (int i = 0; i < procedure->segments->count; i++) {
        Segment row = procedure->segments->rows[i];
        double time = round(1000 * (row.start + share * (row.end - row.start))) / 1000;
        if (segment_is_guess(&row) && g_str_equal(row.step, name) &&
            !add_parts(parts, row, time, second, error))
            return false;
    }
    return rows_cut(&procedure->segments, parts, true, 0, error);
}

/* What had to follow the step now follows its second part. */
static void follow_rules(TaskGraph *graph, int step, int second) {
    for (guint i = 0; i < graph->edges->len; i++) {
        Edge *edge = &g_array_index(graph->edges, Edge, i);
        edge->before = edge->before == step ? second : edge->before;
    }
    g_array_append_vals(graph->edges, &(Edge){step, second}, 1);
    task_graph_step(graph, second)->optional = task_graph_step(graph, step)->optional;
    task_graph_step(graph, second)->repeats = task_graph_step(graph, step)->repeats;
    int index = task_graph_loop_of(graph, step);
    Loop *loop = index >= 0 ? task_graph_loop(graph, index) : NULL;
    if (loop)
        g_array_insert_val(loop->steps, loop_place(loop, step) + 1, second);
}

bool step_split(Procedure *procedure, int step, int second, const Recording *recording, double time,
                GError **error) {
    const char *name = task_graph_step(procedure->graph, step)->name;
    const char *second_name = task_graph_step(procedure->graph, second)->name;
    SegmentRun run = segments_of(procedure->segments, recording->name);
    g_autoptr(Segments) said = segments_new();
    double share = 0;
    for (int i = 0; i < run.count && said->count == 0; i++) {
        Segment row = run.rows[i];
        row.confidence = NAN;
        share = (time - row.start) / (row.end - row.start);
        if (share > 0 && g_str_equal(row.step, name) &&
            !add_parts(said, row, time, second_name, error))
            return false;
    }
    if (said->count == 0)
        return fail(error, ERROR_USAGE,
                    "move the playhead into a segment of '%s', to where its second part starts",
                    name);
    follow_rules(procedure->graph, step, second);
    return procedure_say(procedure, WORD_SEGMENTS, said, &(Job){0}, error) &&
           cut_guesses(procedure, name, second_name, share, error);
}
