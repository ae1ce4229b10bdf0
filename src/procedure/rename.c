#include "procedure/stored.h"

#include "base/limits.h"
#include "base/loops.h"
#include "procedure/names.h"
#include "procedure/saying.h"
#include "procedure/step_model.h"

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
        if (guess && segment_is_background(&row) && !row.notes)
            continue;
        if (guess && last && last->recording == row.recording && last->step == row.step &&
            last->end == row.start && !isnan(last->confidence)) {
            double share = (row.end - row.start) / (row.end - last->start);
            last->confidence += share * (row.confidence - last->confidence);
            last->end = row.end;
            row_add_notes(segments, last, row.notes);
        } else {
            segments->rows[count++] = row;
        }
    }
    segments->count = count;
}

/* In a list, the step that now follows itself is there once. An outline has no background. */
static void join_lists(Segments *lists, const char *name, bool outline) {
    int count = 0;
    for (int i = 0; i < lists->count; i++) {
        Segment row = lists->rows[i], *last = count ? &lists->rows[count - 1] : NULL;
        bool merged = g_str_equal(row.step, name);
        if (merged && last && last->recording == row.recording && last->step == row.step)
            row_add_notes(lists, last, row.notes);
        else if (!(merged && outline && segment_is_background(&row)))
            lists->rows[count++] = row;
    }
    lists->count = count;
}

/* id is that of the step which the old name means from now on. */
static void rename_rows(Procedure *procedure, const Step *step, const char *name, int id) {
    for (WordKind kind = 0; kind < WORD_KINDS; kind++) {
        Segments *rows = *procedure_sheet(procedure, kind);
        for (int i = 0; i < rows->count; i++)
            if (g_str_equal(rows->rows[i].step, step->name))
                rows->rows[i].step = segments_name(rows, name);
        segments_sort(rows);
    }
    names_remember(procedure, step->name, step->id, id);
    names_forget(procedure, name);
}

void step_set_name(Procedure *procedure, int index, const char *name) {
    Step *step = task_graph_step(procedure->graph, index);
    rename_rows(procedure, step, name, step->id);
    char *copy = g_strdup(name);
    g_free(step->name);
    step->name = copy;
}

/* Both descriptions stay, in the order of their steps. */
static void join_notes(StepNotes *kept, const StepNotes *gone, bool kept_first) {
    if (kept->description && gone->description && !strstr(kept->description, gone->description)) {
        g_autofree char *own = kept->description;
        kept->description = kept_first ? g_strjoin("\n", own, gone->description, NULL)
                                       : g_strjoin("\n", gone->description, own, NULL);
    }
    step_notes_fill(kept, gone);
}

static bool merge(Procedure *procedure, int gone, int kept, const char *name, GError **error) {
    TaskGraph *graph = procedure->graph;
    if (!merge_edges(graph, gone, kept, error))
        return false;
    rename_rows(procedure, task_graph_step(graph, gone), name,
                kept >= 0 ? task_graph_step(graph, kept)->id : 0);
    procedure->new_steps -= gone >= task_graph_size(graph) - procedure->new_steps;
    if (kept >= 0) {
        task_graph_step(graph, kept)->optional &= task_graph_step(graph, gone)->optional;
        task_graph_step(graph, kept)->repeats |= task_graph_step(graph, gone)->repeats;
        join_notes(&task_graph_step(graph, kept)->notes, &task_graph_step(graph, gone)->notes,
                   kept < gone);
    }
    int becomes[LIMIT_STEPS];
    for (int step = 0; step < task_graph_size(graph); step++)
        becomes[step] = step == gone ? -1 : index_after_merge(step, gone, kept);
    g_array_remove_index(graph->steps, gone);
    task_graph_take_loops(graph, graph, becomes);
    for (guint state = 0; state < procedure->step_of_state->len; state++) {
        int *step = &g_array_index(procedure->step_of_state, int, state);
        *step = index_after_merge(*step, gone, kept);
    }
    join_segments(procedure->segments, name);
    join_lists(procedure->transcripts, name, false);
    join_lists(procedure->outline, name, true);
    tensors_remove(procedure->model, TRIALS);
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
    if (*merged)
        return merge(procedure, gone, kept >= 0 ? kept : ROW_BACKGROUND, new_name, error);
    step_set_name(procedure, gone, new_name);
    return true;
}
