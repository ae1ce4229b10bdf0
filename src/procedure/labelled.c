#include "procedure/labelled.h"

#include "learn/task_graph.h"

static const char FINGERPRINT[] = "labels_fingerprint";

/* It survives saving, which rounds times and may reorder the rows that then start together. */
static guint32 fingerprint_of(const Segments *segments) {
    guint32 sum = 0;
    for (int i = 0; i < segments->count; i++) {
        const Segment *row = &segments->rows[i];
        g_autofree char *text =
            g_strdup_printf("%.3f %.3f %s %s", row->start, row->end, row->recording, row->step);
        guint32 hash = g_str_hash(text);
        sum += hash * (hash | 1); /* a plain sum would miss two rows that swap their steps */
    }
    return sum;
}

bool procedure_take_labels(Procedure *procedure, Segments *labels, GError **error) {
    segments_free(procedure->segments);
    procedure->segments = labels;
    TaskGraph *graph = task_graph_from_segments(labels, error);
    if (!graph)
        return false;
    task_graph_free(procedure->graph);
    procedure->graph = graph;
    json_object_set_new(procedure->settings, FINGERPRINT, json_integer(fingerprint_of(labels)));
    return true;
}

bool procedure_is_labelled(const Procedure *procedure) {
    return procedure->step_of_state->len == 0;
}

bool procedure_labels_edited(const Procedure *procedure) {
    for (int i = 0; i < procedure->segments->count; i++)
        if (procedure->segments->rows[i].notes)
            return true;
    for (int i = 0; i < task_graph_size(procedure->graph); i++)
        if (step_notes_any(&task_graph_step(procedure->graph, i)->notes))
            return true;
    return procedure->graph_edited || procedure->graph->loops_edited ||
           json_get_number(procedure->settings, FINGERPRINT) != fingerprint_of(procedure->segments);
}
