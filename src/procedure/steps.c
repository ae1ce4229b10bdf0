#include "procedure/steps.h"

#include "base/labelling.h"
#include "base/limits.h"
#include "learn/task_graph.h"
#include "procedure/inherit.h"

static void states_to_steps(Labelling *labelling, const GArray *step_of_state) {
    for (int row = 0; row < labelling->rows; row++)
        if (labelling->step[row] >= 0)
            labelling->step[row] = g_array_index(step_of_state, int, labelling->step[row]);
}

static char *made_up_name_new(const TaskGraph *graph, const TaskGraph *named) {
    for (int number = task_graph_size(graph) + 1;; number++) {
        g_autofree char *name = g_strdup_printf("step-%d", number);
        if (task_graph_find(graph, name) < 0 && task_graph_find(named, name) < 0)
            return g_steal_pointer(&name);
    }
}

/* Adds a step for each state in use, in their usual order. */
static void name_steps(Procedure *procedure, const Learned *learned, const TaskGraph *named,
                       const TaskGraph *previous, const int *ancestor) {
    TaskGraph *graph = procedure->graph;
    int order[LIMIT_STEPS], next_id = 1;
    bool used[LIMIT_STEPS] = {false};
    states_by_mean_time(learned->labellings, learned->count, learned->states, order);
    for (const Labelling *each = learned->labellings; each < learned->labellings + learned->count;
         each++)
        for (int row = 0; row < each->rows; row++)
            if (each->step[row] >= 0)
                used[each->step[row]] = true;
    for (int i = 0; previous && i < task_graph_size(previous); i++)
        next_id = MAX(next_id, task_graph_step(previous, i)->id + 1);

    g_array_set_size(procedure->step_of_state, learned->states);
    for (int rank = 0; rank < learned->states; rank++) {
        int state = order[rank], *step = &g_array_index(procedure->step_of_state, int, state);
        const Step *earlier =
            previous && ancestor[state] >= 0 ? task_graph_step(previous, ancestor[state]) : NULL;
        bool labelled = state < task_graph_size(named);
        *step = earlier ? task_graph_find_id(graph, earlier->id) : ROW_BACKGROUND;
        if (*step >= 0 || (!labelled && !used[state]))
            continue;
        bool keeps_name = earlier && (!step_name_is_made_up(earlier->name) ||
                                      task_graph_find(named, earlier->name) >= 0);
        g_autofree char *name = labelled     ? g_strdup(task_graph_step(named, state)->name)
                                : keeps_name ? g_strdup(earlier->name)
                                             : made_up_name_new(graph, named);
        *step = task_graph_add_step(graph, name);
        task_graph_step(graph, *step)->id = earlier ? earlier->id : next_id++;
        if (earlier)
            step_notes_fill(&task_graph_step(graph, *step)->notes, &earlier->notes);
    }
}

/* Adds the parts of a guess that lie outside the user's rows, unless shorter than `least`. */
static bool add_around(Segments *segments, Segment guess, SegmentRun word, double least,
                       GError **error) {
    for (int i = 0; i <= word.count && guess.start < guess.end; i++) {
        Segment part = guess;
        part.end = i < word.count ? fmin(guess.end, word.rows[i].start) : guess.end;
        if (part.end - part.start >= least && !segments_add(segments, part, error))
            return false;
        if (i < word.count)
            guess.start = fmax(guess.start, word.rows[i].end);
    }
    return true;
}

static bool add_segments(Procedure *procedure, const Recording *recording,
                         const Labelling *labelling, SegmentRun word, GError **error) {
    if (word.count == 0)
        return labelling_to_segments(labelling, recording, procedure->graph, procedure->segments,
                                     error);
    g_autoptr(Segments) guesses = segments_new();
    bool added = labelling_to_segments(labelling, recording, procedure->graph, guesses, error);
    for (int i = 0; added && i < word.count; i++)
        added = segments_add(procedure->segments, word.rows[i], error);
    for (int i = 0; added && i < guesses->count; i++)
        added = add_around(procedure->segments, guesses->rows[i], word, 1 / recording->rate, error);
    return added;
}

bool procedure_adopt(Procedure *procedure, Learned *learned, const UserLabels *labels,
                     const Procedure *previous, Job *job, GError **error) {
    int ancestor[LIMIT_STEPS] = {0};
    if (previous && !inherit_match(previous, procedure->recordings, learned, labels->steps,
                                   ancestor, job, error))
        return false;
    name_steps(procedure, learned, labels->steps, previous ? previous->graph : NULL, ancestor);
    if (task_graph_size(procedure->graph) == 0)
        return fail(error, ERROR_INPUT,
                    "the recordings share no step; give recordings of one task, or label one");
    for (int i = 0; i < learned->count; i++) {
        const Recording *recording = recordings_at(procedure->recordings, i);
        states_to_steps(&learned->labellings[i], procedure->step_of_state);
        if (!add_segments(procedure, recording, &learned->labellings[i],
                          segments_of(labels->rows, recording->name), error))
            return false;
    }
    segments_sort(procedure->segments);
    procedure->quality = json_incref(learned->quality);
    if (!task_graph_learn(procedure->graph, procedure->segments, error))
        return false;
    procedure->graph_edited = previous && previous->graph_edited;
    if (procedure->graph_edited) {
        inherit_rules(procedure->graph, previous->graph);
        job_note(job, "Keeping your task graph; --force would drop it.");
    }
    return true;
}
