#include "procedure/inherit.h"

#include "base/labelling.h"
#include "base/limits.h"
#include "base/loops.h"
#include "math/hungarian.h"
#include "procedure/names.h"

/* With less of its time in the earlier step than this, a name may no longer fit. */
static const double FITS_WELL = 0.5;

/* shared is states x (earlier steps + 1): rows in common, and last those in no earlier step. */
static bool count_shared(Matrix shared, const Procedure *previous, const Learned *learned,
                         GError **error) {
    const GPtrArray *recordings = previous->recordings;
    for (SegmentRun run = {0}; segments_next_run(previous->segments, &run);) {
        int index = recordings_index(recordings, run.rows->recording);
        if (index < 0)
            continue;
        g_auto(Labelling) earlier = {0};
        if (!labelling_from_segments(&earlier, recordings_at(recordings, index), run,
                                     previous->graph, ROW_BACKGROUND, error))
            return false;
        for (int row = 0; row < earlier.rows; row++) {
            int state = learned->labellings[index].step[row], step = earlier.step[row];
            if (state >= 0)
                matrix_row(shared, state)[step >= 0 ? step : shared.cols - 1]++;
        }
    }
    return true;
}

static bool is_named(States states, const Step *step) {
    int state = task_graph_find(states.steps, step->name);
    return state >= 0 && state < states.named;
}

/* The earlier steps that a state can continue. In a search, one that the user merged from several
 * states stands once for each. */
static GArray *openings_new(const Procedure *previous, States states) {
    GArray *openings = g_array_new(false, false, sizeof(int));
    for (int step = 0; step < task_graph_size(previous->graph); step++) {
        int copies = 0;
        for (guint state = 0; !states.kept && state < previous->step_of_state->len; state++)
            copies += g_array_index(previous->step_of_state, int, state) == step;
        copies = MAX(copies, 1) - is_named(states, task_graph_step(previous->graph, step));
        while (copies-- > 0)
            g_array_append_val(openings, step);
    }
    return openings;
}

/* The states that go by the time that they share: those without a name, and in a search those with
 * a new one, which may take the place of a step that has none. */
static bool match_by_time(const Procedure *previous, Matrix shared, States states, int *ancestor,
                          GError **error) {
    g_autoptr(GArray) openings = openings_new(previous, states);
    int established = task_graph_size(previous->graph) - previous->new_steps;
    int open[LIMIT_STEPS], match[LIMIT_STEPS], rows = 0, cols = (int)openings->len;
    for (int state = 0; state < shared.rows; state++)
        if (state >= states.named || (!states.kept && ancestor[state] >= established))
            open[rows++] = state;
    if (rows == 0 || cols == 0)
        return true;
    g_autofree double *cost = alloc_new(double, (size_t)rows *cols, error);
    if (!cost)
        return false;
    for (int i = 0; i < rows * cols; i++) {
        int state = open[i / cols], step = g_array_index(openings, int, i % cols);
        if (state >= states.named ||
            step_name_is_made_up(task_graph_step(previous->graph, step)->name))
            cost[i] = -matrix_row(shared, state)[step] - 0.5 * (ancestor[state] == step);
    }
    if (!hungarian_solve(cost, rows, cols, match, error))
        return false;
    for (int i = 0; i < rows; i++)
        if (match[i] >= 0 && (states.kept || cost[i * cols + match[i]] < 0))
            ancestor[open[i]] = g_array_index(openings, int, match[i]);
    return true;
}

static bool has_rules(const TaskGraph *graph, const Step *step) {
    int index = task_graph_find(graph, step->name);
    for (guint i = 0; i < graph->edges->len; i++) {
        Edge edge = g_array_index(graph->edges, Edge, i);
        if (edge.before == index || edge.after == index)
            return true;
    }
    return step->optional || step->repeats;
}

const char *inherit_stake_in(const Procedure *previous, const Step *step) {
    if (step_notes_any(&step->notes))
        return "notes on it";
    if (previous->graph->loops_edited &&
        task_graph_loop_of(previous->graph, task_graph_find(previous->graph, step->name)) >= 0)
        return "loop";
    if (previous->graph_edited && has_rules(previous->graph, step))
        return "task graph";
    /* A name that was only ever in the user's rows has gone because they changed those rows. */
    for (int i = 0; i < previous->segments->count && !step_name_is_made_up(step->name); i++)
        if (g_str_equal(previous->segments->rows[i].step, step->name))
            return "name";
    return NULL;
}

static bool check_continued(const Procedure *previous, int step, Matrix shared, int *ancestor,
                            Job *job, GError **error) {
    const char *name = task_graph_step(previous->graph, step)->name;
    const char *stake = inherit_stake_in(previous, task_graph_step(previous->graph, step));
    double common = 0, all = 0;
    for (int state = 0; stake && state < shared.rows; state++) {
        if (ancestor[state] != step)
            continue;
        common += matrix_row(shared, state)[step];
        for (int other = 0; other < shared.cols; other++)
            all += matrix_row(shared, state)[other];
    }
    /* A new name may have taken all its time, as a mistyped one does. */
    for (int state = 0; stake && common == 0 && previous->new_steps && state < shared.rows;
         state++) {
        if (ancestor[state] < 0) {
            ancestor[state] = step;
            job_warn(job, "a new name has taken the place of '%s', which stays as a step", name);
            return true;
        }
    }
    if (stake && common == 0)
        return fail(error, ERROR_USAGE,
                    "%s: no new step continues '%s', so your %s would be lost; ask for more "
                    "--steps, keep the steps with `stepwise relearn`, or merge or drop that one "
                    "with `stepwise rename`",
                    previous->folder, name, stake);
    if (common < FITS_WELL * all)
        job_warn(job,
                 "only %.0f%% of the new '%s' is the old one; see in the report whether it "
                 "still fits",
                 100 * common / all, name);
    return true;
}

bool inherit_match(const Procedure *procedure, const Learned *learned, States states, int *ancestor,
                   Job *job, GError **error) {
    int earlier = task_graph_size(procedure->graph);
    for (int state = 0; state < learned->states; state++)
        ancestor[state] =
            state < task_graph_size(states.steps)
                ? task_graph_find(procedure->graph, task_graph_step(states.steps, state)->name)
                : -1;
    g_auto(Matrix) shared = {0};
    if (!matrix_alloc(&shared, learned->states, earlier + 1, error) ||
        !count_shared(shared, procedure, learned, error) ||
        !match_by_time(procedure, shared, states, ancestor, error))
        return false;
    for (int step = 0; step < earlier && !states.kept; step++)
        if (!is_named(states, task_graph_step(procedure->graph, step)) &&
            !check_continued(procedure, step, shared, ancestor, job, error))
            return false;
    return true;
}

void inherit_loops(TaskGraph *graph, const TaskGraph *previous) {
    int becomes[LIMIT_STEPS];
    for (int i = 0; i < task_graph_size(previous); i++) {
        const Step *earlier = task_graph_step(previous, i);
        int named = task_graph_find(graph, earlier->name),
            same = task_graph_find_id(graph, earlier->id);
        becomes[i] = same >= 0 ? same : named;
    }
    task_graph_take_loops(graph, previous, becomes);
}

void inherit_rules(TaskGraph *graph, const TaskGraph *previous) {
    for (int i = 0; i < task_graph_size(previous); i++) {
        const Step *earlier = task_graph_step(previous, i);
        int index = task_graph_find_id(graph, earlier->id);
        if (index < 0) /* a new name, which took another step's place */
            continue;
        Step *step = task_graph_step(graph, index);
        step->optional = earlier->optional;
        step->repeats = earlier->repeats;
    }
    g_array_set_size(graph->edges, 0);
    for (guint i = 0; i < previous->edges->len; i++) {
        Edge earlier = g_array_index(previous->edges, Edge, i);
        Edge edge = {task_graph_find_id(graph, task_graph_step(previous, earlier.before)->id),
                     task_graph_find_id(graph, task_graph_step(previous, earlier.after)->id)};
        if (edge.before >= 0 && edge.after >= 0)
            g_array_append_val(graph->edges, edge);
    }
    task_graph_prune_loops(graph);
}
