#include "base/graph.h"

#include "base/limits.h"
#include "base/loops.h"
#include "base/segments.h"

const char *const STEP_VALUE_NAMES[] = {NULL, "value-added", "necessary", "waste"};

bool step_notes_any(const StepNotes *notes) {
    return notes->description || notes->value != VALUE_UNSAID || notes->picture || notes->other;
}

void step_notes_fill(StepNotes *notes, const StepNotes *other) {
    if (other->other) {
        notes->other = notes->other ? notes->other : json_object();
        json_object_update_missing(notes->other, other->other);
    }
    if (!notes->description)
        notes->description = g_strdup(other->description);
    if (notes->value == VALUE_UNSAID)
        notes->value = other->value;
    if (!notes->picture) {
        notes->picture = g_strdup(other->picture);
        notes->picture_time = other->picture_time;
    }
}

static bool is_said(const json_t *member) {
    return member && !json_is_null(member);
}

bool step_notes_update(StepNotes *notes, const json_t *object, GError **error) {
    const json_t *description = json_object_get(object, "description"),
                 *value = json_object_get(object, "value"),
                 *picture = json_object_get(object, "picture");
    StepValue kind = VALUE_COUNT - 1;
    while (kind != VALUE_UNSAID && g_strcmp0(json_string_value(value), STEP_VALUE_NAMES[kind]) != 0)
        kind--;
    if (is_said(description) && !json_is_string(description))
        return fail(error, ERROR_INPUT, "a step's \"description\" is text; put it in quotes");
    if (is_said(value) && kind == VALUE_UNSAID)
        return fail(
            error, ERROR_INPUT,
            "a step's \"value\" is \"value-added\", \"necessary\" or \"waste\"; choose one");
    if (is_said(picture) &&
        !(json_get_text(picture, "recording") && json_get_number(picture, "time") >= 0))
        return fail(error, ERROR_INPUT,
                    "a step's \"picture\" is like {\"recording\": \"take-1\", \"time\": 12.5}; "
                    "write it that way");
    if (description) {
        g_free(notes->description);
        notes->description =
            json_string_length(description) ? g_strdup(json_string_value(description)) : NULL;
    }
    notes->value = value ? kind : notes->value;
    if (picture) {
        g_free(notes->picture);
        notes->picture = g_strdup(json_get_text(picture, "recording"));
        notes->picture_time = notes->picture ? json_get_number(picture, "time") : 0;
    }
    return true;
}

static json_t *step_notes_to_json(const StepNotes *notes) {
    json_t *picture = notes->picture ? json_pack("{ss sf}", "recording", notes->picture, "time",
                                                 notes->picture_time)
                                     : NULL;
    json_t *object = json_pack("{ss* ss* so*}", "description", notes->description, "value",
                               STEP_VALUE_NAMES[notes->value], "picture", picture);
    json_object_update_missing(object, notes->other);
    return object;
}

static json_t *other_members_new(json_t *step) {
    static const char *const known[] = {"id",          "name",  "optional", "repeats",
                                        "description", "value", "picture"};
    g_autoptr(json_t) other = json_copy(step);
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
        json_object_del(other, known[i]);
    return json_object_size(other) ? g_steal_pointer(&other) : NULL;
}

static void step_clear(void *data) {
    Step *step = data;
    g_free(step->name);
    g_free(step->notes.description);
    g_free(step->notes.picture);
    json_decref(step->notes.other);
}

TaskGraph *task_graph_new(void) {
    TaskGraph *graph = g_new0(TaskGraph, 1);
    graph->steps = g_array_new(false, true, sizeof(Step));
    g_array_set_clear_func(graph->steps, step_clear);
    graph->edges = g_array_new(false, true, sizeof(Edge));
    graph->loops = loops_new();
    return graph;
}

void task_graph_free(TaskGraph *graph) {
    if (!graph)
        return;
    g_array_unref(graph->steps);
    g_array_unref(graph->edges);
    g_array_unref(graph->loops);
    g_free(graph);
}

static int next_free_id(const TaskGraph *graph) {
    int id = 1;
    for (int i = 0; i < task_graph_size(graph); i++)
        id = MAX(id, task_graph_step(graph, i)->id + 1);
    return id;
}

int task_graph_add_step(TaskGraph *graph, const char *name) {
    Step step = {.id = next_free_id(graph), .name = g_strdup(name)};
    g_array_append_val(graph->steps, step);
    return task_graph_size(graph) - 1;
}

int task_graph_find(const TaskGraph *graph, const char *name) {
    for (int i = 0; i < task_graph_size(graph); i++)
        if (g_str_equal(task_graph_step(graph, i)->name, name))
            return i;
    return -1;
}

int task_graph_find_id(const TaskGraph *graph, int64_t id) {
    for (int i = 0; i < task_graph_size(graph); i++)
        if (task_graph_step(graph, i)->id == id)
            return i;
    return -1;
}

int task_graph_need(const TaskGraph *graph, const char *name, GError **error) {
    int index = task_graph_find(graph, name);
    if (index >= 0)
        return index;
    g_autofree const char **names = g_new0(const char *, graph->steps->len + 1);
    for (int i = 0; i < task_graph_size(graph); i++)
        names[i] = task_graph_step(graph, i)->name;
    g_autofree char *suggestion = suggestion_new(name, names, graph->steps->len);
    g_set_error(error, STEPWISE_ERROR, ERROR_USAGE,
                "there is no step '%s'%s; `stepwise graph` lists the steps", name, suggestion);
    return -1;
}

bool *task_graph_closure_new(const TaskGraph *graph, GError **error) {
    int size = task_graph_size(graph);
    bool *before = alloc_new(bool, (size_t)size *size, error);
    if (!before)
        return NULL;
    for (guint i = 0; i < graph->edges->len; i++) {
        Edge edge = g_array_index(graph->edges, Edge, i);
        before[edge.before * size + edge.after] = true;
    }
    for (int via = 0; via < size; via++)
        for (int a = 0; a < size; a++)
            if (before[a * size + via])
                for (int b = 0; b < size; b++)
                    before[a * size + b] |= before[via * size + b];
    return before;
}

json_t *task_graph_to_json(const TaskGraph *graph) {
    json_t *steps = json_array(), *edges = json_array();
    for (int i = 0; i < task_graph_size(graph); i++) {
        const Step *step = task_graph_step(graph, i);
        json_array_append_new(steps,
                              json_pack("{si ss sb sb}", "id", step->id, "name", step->name,
                                        "optional", step->optional, "repeats", step->repeats));
        json_object_update_new(json_array_get(steps, i), step_notes_to_json(&step->notes));
    }
    for (guint i = 0; i < graph->edges->len; i++) {
        Edge edge = g_array_index(graph->edges, Edge, i);
        json_array_append_new(edges, json_pack("[ss]", task_graph_step(graph, edge.before)->name,
                                               task_graph_step(graph, edge.after)->name));
    }
    return json_pack("{so so so}", "steps", steps, "edges", edges, "loops", loops_to_json(graph));
}

static bool read_step(TaskGraph *graph, json_t *object, GError **error) {
    const char *name = NULL;
    json_int_t id = 0;
    int optional = 0, repeats = 0;
    if (json_unpack(object, "{ss s?I s?b s?b}", "name", &name, "id", &id, "optional", &optional,
                    "repeats", &repeats) != 0 ||
        id < 0 || id > G_MAXINT / 2)
        return fail(error, ERROR_INPUT,
                    "step number %d is not like {\"id\": 1, \"name\": \"stir\", \"optional\": "
                    "false, \"repeats\": false}; write it that way",
                    task_graph_size(graph) + 1);
    if (!*name || g_str_equal(name, BACKGROUND) || task_graph_find(graph, name) >= 0)
        return fail(error, ERROR_INPUT,
                    "the step name '%s' is empty, reserved or used twice; choose another, or merge "
                    "steps with `stepwise rename`",
                    name);
    if (id && task_graph_find_id(graph, id) >= 0)
        return fail(error, ERROR_INPUT, "two steps have the id %d; give each its own", (int)id);
    Step *step = task_graph_step(graph, task_graph_add_step(graph, name));
    step->id = (int)id;
    step->optional = optional;
    step->repeats = repeats;
    step->notes.other = other_members_new(object);
    return step_notes_update(&step->notes, object, error);
}

/* A step that the user added has the id 0 so far, since a later one may hold any other. */
static void give_missing_ids(TaskGraph *graph) {
    for (int i = 0; i < task_graph_size(graph); i++)
        if (task_graph_step(graph, i)->id == 0)
            task_graph_step(graph, i)->id = next_free_id(graph);
}

static bool read_edge(TaskGraph *graph, json_t *pair, GError **error) {
    const char *before = NULL, *after = NULL;
    if (json_unpack(pair, "[ss!]", &before, &after) != 0)
        return fail(
            error, ERROR_INPUT,
            "edge number %u is not like [\"first step\", \"later step\"]; write it that way",
            graph->edges->len + 1);
    Edge edge = {task_graph_find(graph, before), task_graph_find(graph, after)};
    if (edge.before < 0 || edge.after < 0)
        return fail(error, ERROR_INPUT,
                    "an edge names '%s', which is not among the steps; correct or remove the edge",
                    edge.before < 0 ? before : after);
    g_array_append_val(graph->edges, edge);
    return true;
}

static bool read_graph(TaskGraph *graph, const json_t *object, GError **error) {
    json_t *steps = json_object_get(object, "steps"), *edges = json_object_get(object, "edges");
    if (!json_is_array(steps) || !json_is_array(edges))
        return fail(error, ERROR_INPUT, "\"steps\" and \"edges\" must both be lists; restore them");
    if (json_array_size(steps) > LIMIT_STEPS)
        return fail(error, ERROR_LIMIT, "more than %d steps; split the task", LIMIT_STEPS);
    for (size_t i = 0; i < json_array_size(steps); i++)
        if (!read_step(graph, json_array_get(steps, i), error))
            return false;
    give_missing_ids(graph);
    for (size_t i = 0; i < json_array_size(edges); i++)
        if (!read_edge(graph, json_array_get(edges, i), error))
            return false;
    g_autofree bool *before = task_graph_closure_new(graph, error);
    if (!before)
        return false;
    for (int i = 0, size = task_graph_size(graph); i < size; i++)
        if (before[i * size + i])
            return fail(error, ERROR_INPUT,
                        "the edges go in a circle through '%s'; remove one of them",
                        task_graph_step(graph, i)->name);
    return true;
}

TaskGraph *task_graph_from_json(const json_t *object, const char *source, GError **error) {
    g_autoptr(TaskGraph) graph = task_graph_new();
    if (read_graph(graph, object, error))
        return g_steal_pointer(&graph);
    g_prefix_error(error, "%s: ", source);
    return NULL;
}
