#include "procedure/procedure.h"

#include <string.h>

/* Where a step's index goes when `gone` becomes `kept` and leaves the list. */
static int index_after_merge(int index, int gone, int kept) {
    index = index == gone ? kept : index;
    return index > gone ? index - 1 : index;
}

/* Keeps the order that the other steps had through the one that goes. A merged step keeps only
 * the rules that held for both its parts, so the edges never form a circle. */
static bool merge_edges(TaskGraph *graph, int gone, int kept, GError **error) {
    int size = task_graph_size(graph);
    g_autofree bool *before = task_graph_closure_new(graph, error);
    if (!before)
        return false;
    for (int other = 0; other < size; other++) {
        if (kept >= 0) {
            before[other * size + kept] &= before[other * size + gone];
            before[kept * size + other] &= before[gone * size + other];
        }
        before[other * size + gone] = before[gone * size + other] = false;
    }
    g_array_set_size(graph->edges, 0);
    for (int a = 0; a < size; a++) {
        for (int b = 0; b < size; b++) {
            bool direct = before[a * size + b];
            for (int via = 0; via < size && direct; via++)
                direct = !(before[a * size + via] && before[via * size + b]);
            Edge edge = {index_after_merge(a, gone, kept), index_after_merge(b, gone, kept)};
            if (direct)
                g_array_append_val(graph->edges, edge);
        }
    }
    return true;
}

/* Joins guesses of the step that now touch, and drops those that became background. The user's
 * own rows stay as they were given. */
static void join_segments(Segments *segments, const char *name) {
    int count = 0;
    for (int i = 0; i < segments->count; i++) {
        Segment row = segments->rows[i], *last = count ? &segments->rows[count - 1] : NULL;
        bool guess = g_str_equal(row.step, name) && !isnan(row.confidence);
        if (guess && segment_is_background(&row))
            continue;
        if (guess && last && last->recording == row.recording && last->step == row.step &&
            last->end == row.start && !isnan(last->confidence)) {
            double share = (row.end - row.start) / (row.end - last->start);
            last->confidence += share * (row.confidence - last->confidence);
            last->end = row.end;
        } else {
            segments->rows[count++] = row;
        }
    }
    segments->count = count;
}

static bool merge(Procedure *procedure, int gone, int kept, const char *name, GError **error) {
    TaskGraph *graph = procedure->graph;
    if (!merge_edges(graph, gone, kept, error))
        return false;
    if (kept >= 0) {
        task_graph_step(graph, kept)->optional &= task_graph_step(graph, gone)->optional;
        task_graph_step(graph, kept)->repeats |= task_graph_step(graph, gone)->repeats;
        step_notes_fill(&task_graph_step(graph, kept)->notes, &task_graph_step(graph, gone)->notes);
    }
    g_array_remove_index(graph->steps, gone);
    for (guint state = 0; state < procedure->step_of_state->len; state++) {
        int *step = &g_array_index(procedure->step_of_state, int, state);
        *step = index_after_merge(*step, gone, kept);
    }
    join_segments(procedure->segments, name);
    g_clear_pointer(&procedure->planner, json_decref);
    return true;
}

/* Spaces at its ends and control characters would not survive a spreadsheet or a subtitle. */
static bool is_usable_name(const char *name) {
    if (!*name || !g_utf8_validate(name, -1, NULL) || *name == ' ' || g_str_has_suffix(name, " "))
        return false;
    for (; *name; name++)
        if (g_ascii_iscntrl(*name))
            return false;
    return true;
}

bool procedure_rename(Procedure *procedure, const char *old_name, const char *new_name,
                      bool *merged, GError **error) {
    int gone = task_graph_need(procedure->graph, old_name, error);
    if (gone < 0)
        return false;
    if (!is_usable_name(new_name))
        return fail(error, ERROR_USAGE,
                    "a step's name is one line of UTF-8 text with no space at its ends; choose "
                    "another");
    int kept = task_graph_find(procedure->graph, new_name);
    new_name = g_ascii_strcasecmp(new_name, BACKGROUND) == 0 ? BACKGROUND : new_name;
    *merged = g_str_equal(new_name, BACKGROUND) || (kept >= 0 && kept != gone);
    if (*merged && task_graph_size(procedure->graph) == 1)
        return fail(error, ERROR_USAGE, "'%s' is the only step of %s, so it must stay", old_name,
                    procedure->folder);
    Segments *segments = procedure->segments;
    for (int i = 0; i < segments->count; i++)
        if (g_str_equal(segments->rows[i].step, old_name))
            segments->rows[i].step = segments_name(segments, new_name);
    segments_sort(segments);
    if (*merged)
        return merge(procedure, gone, kept >= 0 ? kept : ROW_BACKGROUND, new_name, error);
    Step *step = task_graph_step(procedure->graph, gone);
    g_free(step->name);
    step->name = g_strdup(new_name);
    return true;
}
