#include "procedure/inherit.h"

#include "base/labelling.h"
#include "math/hungarian.h"

/* With less of its time in the earlier step than this, a name may no longer fit. */
static const double FITS_WELL = 0.5;

bool step_name_is_made_up(const char *name) {
    return g_regex_match_simple("^step-[0-9]+$", name, 0, 0);
}

/* shared is states x (earlier steps + 1): rows in common, and last those in no earlier step. */
static bool count_shared(Matrix shared, const Procedure *previous, const GPtrArray *recordings,
                         const Learned *learned, GError **error) {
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

/* The earlier steps that a state can continue. One that the user merged from several states
 * stands once for each. */
static GArray *openings_new(const Procedure *previous, const TaskGraph *named) {
    GArray *openings = g_array_new(false, false, sizeof(int));
    for (int step = 0; step < task_graph_size(previous->graph); step++) {
        int copies = 0;
        for (guint state = 0; state < previous->step_of_state->len; state++)
            copies += g_array_index(previous->step_of_state, int, state) == step;
        copies = MAX(copies, 1);
        copies -= task_graph_find(named, task_graph_step(previous->graph, step)->name) >= 0;
        while (copies-- > 0)
            g_array_append_val(openings, step);
    }
    return openings;
}

static bool match_by_time(Matrix shared, const GArray *openings, int first, int *ancestor,
                          GError **error) {
    int rows = shared.rows - first, cols = (int)openings->len;
    if (rows == 0 || cols == 0)
        return true;
    g_autofree double *cost = alloc_new(double, (size_t)rows *cols, error);
    if (!cost)
        return false;
    for (int i = 0; i < rows * cols; i++)
        cost[i] = -matrix_row(shared, first + i / cols)[g_array_index(openings, int, i % cols)];
    if (!hungarian_solve(cost, rows, cols, ancestor + first, error))
        return false;
    for (int i = 0; i < rows; i++) {
        int column = ancestor[first + i];
        bool met = column >= 0 && cost[i * cols + column] < 0;
        ancestor[first + i] = met ? g_array_index(openings, int, column) : -1;
    }
    return true;
}

static bool check_continued(const Procedure *previous, int step, Matrix shared, int first,
                            const int *ancestor, Job *job, GError **error) {
    const char *name = task_graph_step(previous->graph, step)->name;
    if (step_name_is_made_up(name) && !previous->graph_edited)
        return true;
    double common = 0, all = 0;
    for (int state = 0; state < shared.rows; state++) {
        if (ancestor[state] != step)
            continue;
        if (state < first)
            return true;
        common += matrix_row(shared, state)[step];
        for (int other = 0; other < shared.cols; other++)
            all += matrix_row(shared, state)[other];
    }
    if (common == 0)
        return fail(error, ERROR_USAGE,
                    "%s: no new step continues '%s', so your %s would be lost; ask for more "
                    "--steps, choose another folder, or drop your edits with --force",
                    previous->folder, name, step_name_is_made_up(name) ? "task graph" : "name");
    if (common < FITS_WELL * all)
        job_warn(job,
                 "only %.0f%% of the new '%s' is the old one; see in the report whether it "
                 "still fits",
                 100 * common / all, name);
    return true;
}

bool inherit_match(const Procedure *previous, const GPtrArray *recordings, const Learned *learned,
                   const TaskGraph *named, int *ancestor, Job *job, GError **error) {
    int first = task_graph_size(named), earlier = task_graph_size(previous->graph);
    for (int state = 0; state < learned->states; state++)
        ancestor[state] =
            state < first ? task_graph_find(previous->graph, task_graph_step(named, state)->name)
                          : -1;
    g_auto(Matrix) shared = {0};
    g_autoptr(GArray) openings = openings_new(previous, named);
    if (!matrix_alloc(&shared, learned->states, earlier + 1, error) ||
        !count_shared(shared, previous, recordings, learned, error) ||
        !match_by_time(shared, openings, first, ancestor, error))
        return false;
    /* A name that was only ever in the user's rows has gone because they changed those rows. */
    for (int step = 0; step < earlier; step++) {
        const char *name = task_graph_step(previous->graph, step)->name;
        bool guessed = previous->graph_edited;
        for (int i = 0; i < previous->segments->count && !guessed; i++)
            guessed = !isnan(previous->segments->rows[i].confidence) &&
                      g_str_equal(previous->segments->rows[i].step, name);
        if (guessed && !check_continued(previous, step, shared, first, ancestor, job, error))
            return false;
    }
    return true;
}

void inherit_rules(TaskGraph *graph, const TaskGraph *previous) {
    for (int i = 0; i < task_graph_size(previous); i++) {
        const Step *earlier = task_graph_step(previous, i);
        Step *step = task_graph_step(graph, task_graph_find_id(graph, earlier->id));
        step->optional = earlier->optional;
        step->repeats = earlier->repeats;
    }
    g_array_set_size(graph->edges, 0);
    for (guint i = 0; i < previous->edges->len; i++) {
        Edge earlier = g_array_index(previous->edges, Edge, i);
        Edge edge = {task_graph_find_id(graph, task_graph_step(previous, earlier.before)->id),
                     task_graph_find_id(graph, task_graph_step(previous, earlier.after)->id)};
        g_array_append_val(graph->edges, edge);
    }
}
