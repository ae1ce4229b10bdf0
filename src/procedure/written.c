/* Users edit procedure.json and the sheets. What was saved tells their changes from our guesses. */
#include "procedure/stored.h"

#include "base/loops.h"

/* Confidence is left out, and times count to the millisecond, so that a spreadsheet that only
 * saves the file again changes nothing. */
static char *rows_digest_new(SegmentRun run) {
    g_autoptr(GString) text = g_string_new("");
    for (int i = 0; i < run.count; i++)
        g_string_append_printf(text, "%.3f %.3f %s\n", run.rows[i].start, run.rows[i].end,
                               run.rows[i].step);
    return digest_new(text->str, text->len);
}

static char *rules_digest_new(const TaskGraph *graph, bool edges_alone) {
    g_autoptr(GString) text = g_string_new("");
    for (int i = 0; !edges_alone && i < task_graph_size(graph); i++) {
        const Step *step = task_graph_step(graph, i);
        g_string_append_printf(text, "%d:%d%d ", step->id, step->optional, step->repeats);
    }
    for (guint i = 0; i < graph->edges->len; i++) {
        Edge edge = g_array_index(graph->edges, Edge, i);
        g_string_append_printf(text, "%d>%d ", edge.before, edge.after);
    }
    return digest_new(text->str, text->len);
}

/* By the steps' ids, so that a new name changes nothing. */
static json_t *loop_ids_new(const TaskGraph *graph, const Loop *loop) {
    json_t *ids = json_array();
    for (int place = 0; place < loop_size(loop); place++)
        json_array_append_new(ids,
                              json_integer(task_graph_step(graph, loop_step(loop, place))->id));
    return ids;
}

static json_t *written_loops_new(const TaskGraph *graph) {
    json_t *list = loops_to_json(graph);
    for (int i = 0; i < task_graph_loops(graph); i++)
        json_object_set_new(json_array_get(list, i), "steps",
                            loop_ids_new(graph, task_graph_loop(graph, i)));
    return list;
}

static json_t *json_string_taking(char *text) {
    json_t *value = json_string(text);
    g_free(text);
    return value;
}

static json_t *row_digests_new(const Procedure *procedure) {
    json_t *digests = json_object();
    for (int i = 0; i < (int)procedure->recordings->len; i++)
        json_object_set_new(digests, recordings_at(procedure->recordings, i)->name,
                            json_string_taking(rows_digest_new((SegmentRun){0})));
    for (SegmentRun run = {0}; segments_next_run(procedure->segments, &run);)
        json_object_set_new(digests, run.rows->recording, json_string_taking(rows_digest_new(run)));
    return digests;
}

/* Without the ids of steps that have gone, which a new step may get. */
static json_t *living_ids_new(const json_t *ids, const TaskGraph *graph) {
    json_t *living = json_object(), *id = NULL;
    const char *name = NULL;
    json_object_foreach((json_t *)ids, name, id) {
        json_int_t value = json_integer_value(id);
        if (value == 0 || task_graph_find_id(graph, value) >= 0)
            json_object_set_new(living, name, json_integer(value));
    }
    return living;
}

/* "steps" is left out where it is that of the version before. */
static json_t *versions_new(const json_t *versions, const TaskGraph *graph) {
    json_t *list = json_array(), *last = NULL;
    for (size_t i = 0; i < json_array_size(versions); i++) {
        const json_t *version = json_array_get(versions, i);
        const char *file = json_get_text(version, "file");
        if (!file)
            continue;
        g_autoptr(json_t) ids = living_ids_new(json_object_get(version, "steps"), graph);
        bool same = json_equal(ids, last);
        json_array_append_new(list,
                              json_pack("{ss sO*}", "file", file, "steps", same ? NULL : ids));
        last = same ? last : ids;
    }
    return list;
}

static json_t *found_new(const Procedure *procedure) {
    json_t *found = json_object();
    for (WordKind kind = 0; kind < WORD_KINDS; kind++)
        json_object_set_new(
            found, WORD_NAMES[kind],
            versions_new(procedure->stored->sheets[kind].versions, procedure->graph));
    return found;
}

json_t *written_describe(const Procedure *procedure) {
    json_t *ids = json_object();
    for (int i = 0; i < task_graph_size(procedure->graph); i++) {
        const Step *step = task_graph_step(procedure->graph, i);
        json_object_set_new(ids, step->name, json_integer(step->id));
    }
    json_t *rules = procedure->graph_edited
                        ? json_null()
                        : json_string_taking(rules_digest_new(procedure->graph, false));
    return json_pack("{so so so sb so so so so so}", "graph", rules, "edges",
                     json_string_taking(rules_digest_new(procedure->graph, true)), "loops",
                     written_loops_new(procedure->graph), "loops_edited",
                     procedure->graph->loops_edited, "steps", ids, "segments",
                     row_digests_new(procedure), "former",
                     living_ids_new(procedure->stored->former, procedure->graph), "found",
                     found_new(procedure), "labels", json_copy(procedure->stored->labels));
}

static void restore_versions(json_t *versions, const json_t *list) {
    const json_t *ids = NULL;
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *version = json_array_get(list, i);
        ids = json_object_get(version, "steps") ? json_object_get(version, "steps") : ids;
        json_array_append_new(versions,
                              json_pack("{ss? so?}", "file", json_get_text(version, "file"),
                                        "steps", json_deep_copy(ids)));
    }
}

static bool was_in_loop(const json_t *saved, int id) {
    for (size_t i = 0; i < json_array_size(saved); i++) {
        const json_t *ids = json_object_get(json_array_get(saved, i), "steps");
        for (size_t place = 0; place < json_array_size(ids); place++)
            if (json_integer_value(json_array_get(ids, place)) == id)
                return true;
    }
    return false;
}

/* The later word holds: a step that the user puts into a loop repeats, and one that they stop from
 * repeating ends its loop. */
bool written_restore_loops(Procedure *procedure, const char *path, GError **error) {
    TaskGraph *graph = procedure->graph;
    g_autoptr(json_t) ids = json_object();
    json_object_update(ids, stored_written(procedure, "former"));
    json_object_update(ids, stored_written(procedure, "steps"));
    if (!loops_from_json(graph, json_object_get(procedure->stored->manifest, "loops"), ids,
                         error)) {
        g_prefix_error(error, "%s: ", path);
        return false;
    }
    const json_t *saved = stored_written(procedure, "loops");
    for (int i = 0; i < task_graph_size(graph); i++) {
        Step *step = task_graph_step(graph, i);
        step->repeats |= task_graph_loop_of(graph, i) >= 0 && !was_in_loop(saved, step->id);
    }
    g_autoptr(json_t) now = written_loops_new(graph);
    graph->loops_edited = json_is_true(stored_written(procedure, "loops_edited")) ||
                          (saved ? !json_equal(saved, now) : task_graph_loops(graph) > 0);
    task_graph_prune_loops(graph);
    return true;
}

void written_restore(Procedure *procedure) {
    Stored *stored = procedure->stored;
    g_autofree char *rules = rules_digest_new(procedure->graph, false);
    g_autofree char *edges = rules_digest_new(procedure->graph, true);
    const char *written_edges = json_string_value(stored_written(procedure, "edges"));
    procedure->graph_edited =
        g_strcmp0(json_string_value(stored_written(procedure, "graph")), rules) != 0;
    procedure->edges_confirmed =
        json_is_true(json_object_get(stored->manifest, "edges_confirmed")) ||
        (written_edges ? !g_str_equal(written_edges, edges) : procedure->graph_edited);
    procedure->graph_edited |= procedure->edges_confirmed;
    json_object_update(stored->former, stored_written(procedure, "former"));
    const char *name = NULL;
    json_t *id = NULL;
    json_object_foreach(stored_written(procedure, "steps"), name, id) {
        if (task_graph_find(procedure->graph, name) < 0)
            json_object_set(stored->former, name, id);
    }
    json_array_extend(stored->labels, stored_written(procedure, "labels"));
    for (WordKind kind = 0; kind < WORD_KINDS; kind++)
        restore_versions(stored->sheets[kind].versions,
                         json_object_get(stored_written(procedure, "found"), WORD_NAMES[kind]));
}

bool written_has_recording(const Procedure *procedure, const char *name) {
    return json_object_get(stored_written(procedure, "segments"), name) != NULL;
}

bool written_has_rows(const Procedure *procedure, SegmentRun run) {
    g_autofree char *digest = rows_digest_new(run);
    return g_strcmp0(json_get_text(stored_written(procedure, "segments"), run.rows->recording),
                     digest) == 0;
}
