#include "editor/changes.h"

#include "base/loops.h"
#include "editor/split.h"
#include "procedure/names.h"
#include "procedure/rows.h"
#include "procedure/saying.h"

/* Times come rounded to this. */
static const double MILLISECOND = 1e-3;

static bool malformed(GError **error) {
    return fail(error, ERROR_USAGE, "the change is not one that the editor knows; reload the page");
}

static const Recording *need_recording(const Procedure *procedure, const json_t *change,
                                       GError **error) {
    const char *name = json_get_text(change, "recording");
    int index = name ? recordings_index(procedure->recordings, name) : -1;
    if (index >= 0)
        return recordings_at(procedure->recordings, index);
    g_set_error(error, STEPWISE_ERROR, ERROR_USAGE, "there is no recording '%s'; reload the page",
                name ? name : "");
    return NULL;
}

static int need_step(const Procedure *procedure, const json_t *change, const char *key,
                     GError **error) {
    int index =
        task_graph_find_id(procedure->graph, json_integer_value(json_object_get(change, key)));
    if (index < 0)
        g_set_error(error, STEPWISE_ERROR, ERROR_USAGE,
                    "that step has been merged or deleted; choose another");
    return index;
}

/* A mark is a row that ends when it starts. */
static bool read_row(Segments *rows, const Procedure *procedure, const Recording *recording,
                     const json_t *object, WordKind kind, GError **error) {
    bool is_mark = kind == WORD_MARKS;
    Segment row = {recording->name,
                   json_get_number(object, is_mark ? "time" : "start"),
                   json_get_number(object, is_mark ? "time" : "end"),
                   json_get_text(object, "step"),
                   NAN,
                   rows->count + 1};
    if (!row.step || !(is_mark || row.end - row.start > LEAST_OVERLAP))
        return malformed(error);
    if (!(row.start >= fmax(0, recording->start - MILLISECOND) &&
          row.end <= recording->end + MILLISECOND))
        return fail(error, ERROR_USAGE, "'%s' runs from %g s to %g s; choose a time within it",
                    recording->name, recording->start, recording->end);
    return (segment_is_background(&row) ||
            task_graph_need(procedure->graph, row.step, error) >= 0) &&
           segments_add(rows, row, error);
}

static bool say_rows(Procedure *procedure, const Recording *recording, const json_t *list,
                     WordKind kind, GError **error) {
    g_autoptr(Segments) rows = segments_new();
    for (size_t i = 0; i < json_array_size(list); i++)
        if (!read_row(rows, procedure, recording, json_array_get(list, i), kind, error))
            return false;
    segments_sort(rows);
    return procedure_say(procedure, kind, rows, &(Job){0}, error);
}

static bool withdraw(Procedure *procedure, const Recording *recording, const json_t *stretch,
                     GError **error) {
    Segment hole = {recording->name, json_get_number(stretch, "start"),
                    json_get_number(stretch, "end"), BACKGROUND};
    g_autoptr(Segments) holes = segments_new();
    return (hole.start < hole.end || malformed(error)) && segments_add(holes, hole, error) &&
           rows_cut(&procedure->segments, holes, false, 0, error);
}

static bool is_same_mark(const Segment *row, const void *data) {
    const Segment *mark = data;
    return g_str_equal(row->recording, mark->recording) &&
           fabs(row->start - mark->start) < MILLISECOND;
}

static bool say(Procedure *procedure, json_t *change, GError **error) {
    const Recording *recording = need_recording(procedure, change, error);
    const json_t *stretch = json_object_get(change, "withdraw");
    if (!recording || (stretch && !withdraw(procedure, recording, stretch, error)))
        return false;
    Segment mark = {recording->name, json_get_number(change, "withdraw_mark")};
    /* With a mark less, a segment may have none. */
    if (rows_remove(procedure->marks, is_same_mark, &mark) > 0)
        json_object_del(procedure->every, recording->name);
    return say_rows(procedure, recording, json_object_get(change, "segments"), WORD_SEGMENTS,
                    error) &&
           say_rows(procedure, recording, json_object_get(change, "marks"), WORD_MARKS, error);
}

/* It is the last step, and has a made-up name. */
static bool add_unnamed(Procedure *procedure, GError **error) {
    g_autofree char *name =
        made_up_name_new(task_graph_size(procedure->graph) + 1, procedure->graph, procedure->graph);
    g_autoptr(Segments) rows = segments_new();
    return segments_add(rows, (Segment){"", 0, 0, name, NAN}, error) &&
           names_admit(procedure, rows, &(Job){0}, error);
}

static bool rename_to(Procedure *procedure, int step, const char *name, GError **error) {
    g_autofree char *old = g_strdup(task_graph_step(procedure->graph, step)->name);
    return procedure_rename(procedure, old, name, &(bool){false}, error);
}

static bool add(Procedure *procedure, json_t *change, GError **error) {
    const char *name = json_get_text(change, "name");
    int step = task_graph_size(procedure->graph);
    if (!name)
        return malformed(error);
    if (task_graph_find(procedure->graph, name) >= 0 || g_ascii_strcasecmp(name, BACKGROUND) == 0)
        return fail(error, ERROR_USAGE, "the name '%s' is taken; choose another", name);
    return add_unnamed(procedure, error) && rename_to(procedure, step, name, error);
}

static bool rename_step(Procedure *procedure, json_t *change, GError **error) {
    const char *name = json_get_text(change, "name");
    int step = need_step(procedure, change, "step", error);
    return step >= 0 && (name ? rename_to(procedure, step, name, error) : malformed(error));
}

static bool split(Procedure *procedure, json_t *change, GError **error) {
    const Recording *recording = need_recording(procedure, change, error);
    int step = recording ? need_step(procedure, change, "step", error) : -1;
    int second = task_graph_size(procedure->graph);
    return step >= 0 && add_unnamed(procedure, error) &&
           step_split(procedure, step, second, recording, json_get_number(change, "time"), error);
}

static bool describe(Procedure *procedure, json_t *change, GError **error) {
    int index = need_step(procedure, change, "step", error);
    if (index < 0)
        return false;
    Step *step = task_graph_step(procedure->graph, index);
    json_t *members = json_object_get(change, "members"), *note = NULL;
    int optional = step->optional, repeats = step->repeats;
    if (json_unpack(members, "{s?b s?b s?o s?o s?o !}", "optional", &optional, "repeats", &repeats,
                    "description", &note, "value", &note, "picture", &note) != 0)
        return malformed(error);
    procedure->graph_edited |= optional != step->optional || repeats != step->repeats;
    step->optional = optional;
    step->repeats = repeats;
    task_graph_prune_loops(procedure->graph);
    return step_notes_update(&step->notes, members, error);
}

static bool set_rule(Procedure *procedure, json_t *change, GError **error) {
    TaskGraph *graph = procedure->graph;
    Edge rule = {.after = need_step(procedure, change, "step", error)};
    rule.before = rule.after < 0 ? -1 : need_step(procedure, change, "before", error);
    if (rule.before < 0)
        return false;
    procedure->graph_edited = procedure->edges_confirmed = true;
    for (guint i = graph->edges->len; i-- > 0;) {
        Edge edge = g_array_index(graph->edges, Edge, i);
        if (edge.before == rule.before && edge.after == rule.after)
            g_array_remove_index(graph->edges, i);
    }
    if (!json_is_true(json_object_get(change, "holds")))
        return true;
    g_array_append_val(graph->edges, rule);
    g_autofree bool *before = task_graph_closure_new(graph, error);
    return before && (!before[rule.after * task_graph_size(graph) + rule.after] ||
                      fail(error, ERROR_USAGE,
                           "the rules already put '%s' before '%s'; remove one of those first",
                           task_graph_step(graph, rule.after)->name,
                           task_graph_step(graph, rule.before)->name));
}

static const struct {
    const char *kind;
    bool (*apply)(Procedure *procedure, json_t *change, GError **error);
} KINDS[] = {
    {"say", say},     {"add", add},           {"rename", rename_step},
    {"split", split}, {"describe", describe}, {"rule", set_rule},
};

bool change_apply(Procedure *procedure, json_t *change, GError **error) {
    for (size_t i = 0; i < G_N_ELEMENTS(KINDS); i++)
        if (g_strcmp0(json_get_text(change, "kind"), KINDS[i].kind) == 0)
            return KINDS[i].apply(procedure, change, error);
    return malformed(error);
}

bool change_teaches(const json_t *change, const Procedure *before, const Procedure *after) {
    return json_object_get(change, "recording") ||
           task_graph_size(after->graph) < task_graph_size(before->graph);
}
