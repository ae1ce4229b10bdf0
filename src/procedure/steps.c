#include "procedure/steps.h"

#include "base/labelling.h"
#include "base/limits.h"
#include "learn/graph/loop_search.h"
#include "learn/loops/lone.h"
#include "procedure/names.h"
#include "procedure/rows.h"
#include "procedure/rules.h"

static void states_to_steps(Labelling *labelling, const GArray *step_of_state) {
    for (int row = 0; row < labelling->rows; row++)
        if (labelling->step[row] >= 0)
            labelling->step[row] = g_array_index(step_of_state, int, labelling->step[row]);
}

/* The outline's states take the places that they have, in its order. */
static void follow_outline(int *order, int count, const Segments *outline,
                           const TaskGraph *states) {
    int listed[LIMIT_STEPS] = {0}, listed_count = 0;
    bool is_listed[LIMIT_STEPS] = {false};
    for (int i = 0; i < outline->count; i++) {
        int state = task_graph_find(states, outline->rows[i].step);
        if (state >= 0 && !is_listed[state])
            is_listed[listed[listed_count++] = state] = true;
    }
    for (int rank = 0, next = 0; rank < count; rank++)
        if (is_listed[order[rank]])
            order[rank] = listed[next++];
}

static char *name_new(int state, States states, const Step *earlier, const TaskGraph *graph) {
    if (state < states.named)
        return g_strdup(task_graph_step(states.steps, state)->name);
    if (earlier && (states.kept || !step_name_is_made_up(earlier->name) ||
                    task_graph_find(states.steps, earlier->name) >= 0))
        return g_strdup(earlier->name);
    return made_up_name_new(task_graph_size(graph) + 1, graph, states.steps);
}

/* Adds a step for each state in use, in their usual order. */
static void name_steps(Procedure *procedure, const Learned *learned, States states,
                       TaskGraph *previous, const int *ancestor) {
    Procedure before = *procedure;
    before.graph = previous;
    TaskGraph *graph = procedure->graph;
    int order[LIMIT_STEPS], next_id = 1,
                            established = task_graph_size(previous) - procedure->new_steps;
    bool used[LIMIT_STEPS] = {false};
    states_by_mean_time(learned->labellings, learned->count, learned->states, order);
    follow_outline(order, learned->states, procedure->outline, states.steps);
    for (const Labelling *each = learned->labellings; each < learned->labellings + learned->count;
         each++)
        for (int row = 0; row < each->rows; row++)
            if (each->step[row] >= 0)
                used[each->step[row]] = true;
    for (int i = 0; established > 0 && i < task_graph_size(previous); i++)
        next_id = MAX(next_id, task_graph_step(previous, i)->id + 1);

    g_array_set_size(procedure->step_of_state, learned->states);
    for (int rank = 0; rank < learned->states; rank++) {
        int state = order[rank], *step = &g_array_index(procedure->step_of_state, int, state);
        const Step *earlier =
            ancestor[state] >= 0 ? task_graph_step(previous, ancestor[state]) : NULL;
        bool has_id = earlier && established > 0;
        *step = has_id ? task_graph_find_id(graph, earlier->id) : ROW_BACKGROUND;
        bool wanted = state < states.named || used[state] ||
                      (earlier && (!step_name_is_made_up(earlier->name) ||
                                   inherit_stake_in(&before, earlier)));
        if (*step >= 0 || !wanted)
            continue;
        g_autofree char *name = name_new(state, states, earlier, graph);
        *step = task_graph_add_step(graph, name);
        Step *added = task_graph_step(graph, *step);
        added->id = has_id ? earlier->id : next_id++;
        if (state < states.named)
            step_notes_fill(&added->notes,
                            &task_graph_step(previous, task_graph_find(previous, name))->notes);
        if (earlier)
            step_notes_fill(&added->notes, &earlier->notes);
    }
}

bool procedure_replace_guesses(Procedure *procedure, const Learned *learned, GError **error) {
    g_autoptr(Segments) said = rows_select_new(procedure->segments, false, error);
    g_autoptr(Segments) old = said ? rows_select_new(procedure->segments, true, error) : NULL;
    if (!old)
        return false;
    segments_free(procedure->segments);
    procedure->segments = segments_new();
    for (int i = 0; i < learned->count; i++) {
        if (!labelling_to_segments(&learned->labellings[i], recordings_at(procedure->recordings, i),
                                   procedure->graph, procedure->segments, error))
            return false;
    }
    if (!procedure->graph->loops_edited)
        loops_find(procedure->graph, said);
    return rows_lay_over(&procedure->segments, said, procedure->recordings, error) &&
           lone_loops_cut(procedure->segments, procedure->recordings, procedure->graph, said,
                          error) &&
           rows_carry_notes(procedure->segments, old, error);
}

bool procedure_adopt(Procedure *procedure, Learned *learned, States states, Job *job,
                     GError **error) {
    int ancestor[LIMIT_STEPS] = {0};
    if (!inherit_match(procedure, learned, states, ancestor, job, error))
        return false;
    g_autoptr(TaskGraph) previous = procedure->graph;
    procedure->graph = task_graph_new();
    name_steps(procedure, learned, states, previous, ancestor);
    procedure->new_steps = 0;
    if (task_graph_size(procedure->graph) == 0)
        return fail(error, ERROR_INPUT,
                    "the recordings share no step; give recordings of one task, or label one");
    int unused = 0;
    for (int state = 0; state < learned->states; state++)
        unused += g_array_index(procedure->step_of_state, int, state) < 0;
    if (unused && states.kept)
        job_note(job, "No time is left for %d unnamed step%s, so there are now %d.", unused,
                 unused == 1 ? "" : "s", learned->states - unused);
    else if (unused)
        job_warn(job, "only %d of the %d steps were found in the recordings",
                 learned->states - unused, learned->states);
    json_decref(procedure->quality);
    procedure->quality = json_incref(learned->quality);
    if (previous->loops_edited)
        inherit_loops(procedure->graph, previous);
    for (int i = 0; i < learned->count; i++)
        states_to_steps(&learned->labellings[i], procedure->step_of_state);
    if (!procedure_replace_guesses(procedure, learned, error) ||
        !procedure_learn_graph(procedure, error))
        return false;
    if (procedure->graph_edited) {
        inherit_rules(procedure->graph, previous);
        job_note(job, "Keeping your task graph.");
    }
    return true;
}
