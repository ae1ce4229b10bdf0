/* Users edit segments.csv and procedure.json. Digests of what was saved tell their changes from
 * our own guesses. */
#include "procedure/stored.h"

#include "base/limits.h"

/* Confidence is left out, and times count to the millisecond, so that a spreadsheet that only
 * saves the file again changes nothing. */
static char *rows_digest_new(SegmentRun run) {
    g_autoptr(GString) text = g_string_new("");
    for (int i = 0; i < run.count; i++)
        g_string_append_printf(text, "%.3f %.3f %s\n", run.rows[i].start, run.rows[i].end,
                               run.rows[i].step);
    return digest_new(text->str, text->len);
}

static char *rules_digest_new(const TaskGraph *graph) {
    g_autoptr(GString) text = g_string_new("");
    for (int i = 0; i < task_graph_size(graph); i++) {
        const Step *step = task_graph_step(graph, i);
        g_string_append_printf(text, "%d:%d%d ", step->id, step->optional, step->repeats);
    }
    for (guint i = 0; i < graph->edges->len; i++) {
        Edge edge = g_array_index(graph->edges, Edge, i);
        g_string_append_printf(text, "%d>%d ", edge.before, edge.after);
    }
    return digest_new(text->str, text->len);
}

static json_t *json_string_taking(char *text) {
    json_t *value = json_string(text);
    g_free(text);
    return value;
}

json_t *edits_describe(const Procedure *procedure) {
    json_t *names = json_object(), *segments = json_object();
    for (int i = 0; i < task_graph_size(procedure->graph); i++) {
        const Step *step = task_graph_step(procedure->graph, i);
        json_object_set_new(names, step->name, json_integer(step->id));
    }
    for (int i = 0; i < (int)procedure->recordings->len; i++)
        json_object_set_new(segments, recordings_at(procedure->recordings, i)->name,
                            json_string_taking(rows_digest_new((SegmentRun){0})));
    for (SegmentRun run = {0}; segments_next_run(procedure->segments, &run);)
        json_object_set_new(segments, run.rows->recording,
                            json_string_taking(rows_digest_new(run)));
    json_t *rules = procedure->graph_edited
                        ? json_null()
                        : json_string_taking(rules_digest_new(procedure->graph));
    return json_pack("{so so so}", "graph", rules, "steps", names, "segments", segments);
}

RowsOrigin procedure_rows_origin(const Procedure *procedure, SegmentRun run) {
    const char *written = json_get_text(procedure->stored->written, run.rows->recording);
    if (!written)
        return ROWS_NOT_OURS;
    g_autofree char *digest = rows_digest_new(run);
    return g_str_equal(digest, written) ? ROWS_AS_WRITTEN : ROWS_CORRECTED;
}

/* A row may name a step that the user has renamed in procedure.json, or has just thought of. */
static bool follow_name(Procedure *procedure, Segment *row, const json_t *ids, GError **error) {
    TaskGraph *graph = procedure->graph;
    int index = task_graph_find_id(graph, json_integer_value(json_object_get(ids, row->step)));
    if (index >= 0)
        row->step = segments_name(procedure->segments, task_graph_step(graph, index)->name);
    if (index >= 0 || segment_is_background(row) || task_graph_find(graph, row->step) >= 0)
        return true;
    if (task_graph_size(graph) == LIMIT_STEPS)
        return fail(error, ERROR_LIMIT,
                    "%s/" SEGMENTS_FILE ":%d: more than %d steps; use fewer names",
                    procedure->folder, row->line, LIMIT_STEPS);
    task_graph_step(graph, task_graph_add_step(graph, row->step))->optional = true;
    return true;
}

bool edits_notice(Procedure *procedure, json_t *written, GError **error) {
    g_autofree char *rules = rules_digest_new(procedure->graph);
    procedure->graph_edited = g_strcmp0(json_get_text(written, "graph"), rules) != 0;
    procedure->stored->written = json_incref(json_object_get(written, "segments"));
    for (SegmentRun run = {0}; segments_next_run(procedure->segments, &run);) {
        bool corrected = procedure_rows_origin(procedure, run) != ROWS_AS_WRITTEN;
        Segment *rows = procedure->segments->rows + (run.rows - procedure->segments->rows);
        for (int i = 0; i < run.count; i++) {
            if (corrected)
                rows[i].confidence = NAN;
            if (!follow_name(procedure, &rows[i], json_object_get(written, "steps"), error))
                return false;
        }
    }
    return true;
}
