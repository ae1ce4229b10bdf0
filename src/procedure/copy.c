#include "procedure/copy.h"

#include "base/loops.h"
#include "procedure/rows.h"
#include "procedure/saying.h"
#include "procedure/stored.h"

static bool copy_tensors(Tensors *to, const Tensors *from, GError **error) {
    g_autofree const char **names = tensors_names_new(from);
    for (const char **name = names; *name; name++)
        if (!tensors_put_copy(to, *name, tensors_find(from, *name), error))
            return false;
    return true;
}

Procedure *procedure_copy(const Procedure *procedure, GError **error) {
    g_autoptr(Procedure) copy = procedure_new(procedure->folder);
    json_object_update_new(copy->settings, json_deep_copy(procedure->settings));
    json_object_update(copy->every, procedure->every);
    copy->recipe = json_deep_copy(procedure->recipe);
    copy->quality = json_deep_copy(procedure->quality);
    copy->planner = json_incref(procedure->planner);
    copy->graph_edited = procedure->graph_edited;
    copy->edges_confirmed = procedure->edges_confirmed;
    copy->new_steps = procedure->new_steps;
    g_array_append_vals(copy->step_of_state, procedure->step_of_state->data,
                        procedure->step_of_state->len);
    g_ptr_array_unref(copy->recordings);
    copy->recordings = g_ptr_array_ref(procedure->recordings);
    copy->stored->manifest = json_incref(procedure->stored->manifest);
    json_object_update(copy->stored->former, procedure->stored->former);
    for (WordKind kind = 0; kind < WORD_KINDS; kind++) {
        const Segments *rows = procedure_words(procedure).rows[kind];
        if (!rows_append(*procedure_sheet(copy, kind), (SegmentRun){rows->rows, rows->count},
                         error))
            return NULL;
    }
    g_autoptr(json_t) graph = task_graph_to_json(procedure->graph);
    task_graph_free(copy->graph);
    copy->graph = task_graph_from_json(graph, procedure->folder, error);
    if (!copy->graph || !loops_from_json(copy->graph, json_object_get(graph, "loops"), NULL, error))
        return NULL;
    copy->graph->loops_edited = procedure->graph->loops_edited;
    bool done = copy_tensors(copy->model, procedure->model, error) &&
                copy_tensors(copy->planner_model, procedure->planner_model, error);
    return done ? g_steal_pointer(&copy) : NULL;
}

void procedure_exchange(Procedure *procedure, Procedure *copy) {
    Procedure first = *procedure, second = *copy;
    *procedure = second;
    *copy = first;
    procedure->stored = first.stored;
    copy->stored = second.stored;
    json_t *former = first.stored->former;
    first.stored->former = second.stored->former;
    second.stored->former = former;
}
