#include "plan/corpus.h"

#include "base/limits.h"

/* The columns of "shown.actions". A float is too short for a time, so each takes two. */
enum { STEP, RECORDING, TASK, START, END = START + 2, ACTION_COLUMNS = END + 2 };
static const char ACTIONS[] = "shown.actions", OBSERVATIONS[] = "shown.glimpses";

/* Labels often run a little past their features; this many rows still belong to the recording. */
enum { SPARE_ROWS = 10 };

static bool corpus_begin(Corpus *corpus, int most, GError **error) {
    corpus->recordings = g_ptr_array_new_with_free_func(g_free);
    corpus->tasks = g_ptr_array_new_with_free_func(g_free);
    corpus->shown.actions = alloc_new(Action, most, error);
    return corpus->shown.actions != NULL;
}

void corpus_clear(Corpus *corpus) {
    g_clear_pointer(&corpus->shown.actions, g_free);
    matrix_clear(&corpus->shown.states);
    g_clear_pointer(&corpus->recordings, g_ptr_array_unref);
    g_clear_pointer(&corpus->tasks, g_ptr_array_unref);
}

static void count_remaining(Demonstrations *shown) {
    for (int i = shown->count - 1; i >= 0; i--) {
        Action *action = &shown->actions[i];
        bool last = i == shown->count - 1 || action[1].recording != action->recording;
        action->remaining = last ? 1 : action[1].remaining + 1;
    }
}

/* The observation at an action's start, or at its end. */
static Observation observation_at_end(const Recording *recording, const Action *action,
                                      bool closing, const PlanProtocol *protocol, double span) {
    if (protocol->straddles)
        return observation_around(recording, closing ? action->end : action->start, span);
    span = fmin(span, action->end - action->start);
    return closing ? observation_between(recording, action->end - span, action->end)
                   : observation_between(recording, action->start, action->start + span);
}

/* Cuts the action down to its recording. False when nothing of it is there. */
static bool place_action(Action *action, const Recording *recording, CorpusSource source) {
    double spare = recording->kind == RECORDING_TABLE ? SPARE_ROWS / recording->rate : 0;
    if (action->end <= recording->start || action->start >= recording->end + spare)
        return false;
    action->start = fmax(action->start, recording->start);
    if (action->start < recording->end)
        action->end = fmin(action->end, recording->end);
    action->source = recording;
    action->opening = observation_at_end(recording, action, false, source.protocol, source.span);
    action->closing = observation_at_end(recording, action, true, source.protocol, source.span);
    return true;
}

static int task_index(Corpus *corpus, const Recording *recording) {
    const char *name = recording && recording->task ? recording->task : "";
    guint index = corpus->tasks->len;
    if (!g_ptr_array_find_with_equal_func(corpus->tasks, name, g_str_equal, &index))
        g_ptr_array_add(corpus->tasks, g_strdup(name));
    return (int)index;
}

static bool step_index(TaskGraph *steps, const char *name, int *index, GError **error) {
    *index = task_graph_find(steps, name);
    if (*index < 0)
        *index = task_graph_add_step(steps, name);
    return *index < LIMIT_STEPS ||
           fail(error, ERROR_LIMIT, "the labels name more than %d steps; merge the rare ones",
                LIMIT_STEPS);
}

static bool add_run(Corpus *corpus, SegmentRun run, CorpusSource source, GError **error) {
    Demonstrations *shown = &corpus->shown;
    int index = recordings_index(source.recordings, run.rows->recording), before = shown->count;
    const Recording *recording = index < 0 ? NULL : recordings_at(source.recordings, index);
    for (const Segment *row = run.rows; row < run.rows + run.count; row++) {
        Action action = {
            .recording = (int)corpus->recordings->len, .start = row->start, .end = row->end};
        if (segment_is_background(row) || (recording && !place_action(&action, recording, source)))
            continue;
        if (!step_index(source.steps, row->step, &action.step, error))
            return false;
        action.task = task_index(corpus, recording);
        shown->pictures &= action.opening.jpeg != NULL;
        shown->actions[shown->count++] = action;
    }
    if (shown->count > before)
        g_ptr_array_add(corpus->recordings, g_strdup(run.rows->recording));
    return true;
}

bool corpus_build(Corpus *corpus, CorpusSource source, GError **error) {
    if (!corpus_begin(corpus, source.segments->count, error))
        return false;
    Demonstrations *shown = &corpus->shown;
    shown->pictures = true;
    for (SegmentRun run = {0}; segments_next_run(source.segments, &run);)
        if (!add_run(corpus, run, source, error))
            return false;
    count_remaining(shown);
    shown->steps = task_graph_size(source.steps);
    shown->recordings = (int)corpus->recordings->len;
    shown->tasks = (int)corpus->tasks->len;
    shown->span = source.span;
    shown->width = source.recordings->len ? recordings_at(source.recordings, 0)->features.cols : 0;
    return shown->width == 0 || demonstrations_means(shown, &shown->states, error);
}

bool corpus_take_states(Corpus *corpus, const GPtrArray *tables, const PlanProtocol *protocol,
                        GError **error) {
    Demonstrations *shown = &corpus->shown;
    if (!matrix_alloc(&shown->states, 2 * shown->count, recordings_at(tables, 0)->features.cols,
                      error))
        return false;
    for (int state = 0; state < shown->states.rows; state++) {
        const Action *action = &shown->actions[state / 2];
        const char *name = corpus_recording(corpus, action);
        int index = recordings_index(tables, name);
        if (index < 0)
            return fail(
                error, ERROR_INPUT,
                "--states has no table for '%s'; give one for each recording, named as it is",
                name);
        const Recording *table = recordings_at(tables, index);
        if (action->start >= table->end + SPARE_ROWS / table->rate)
            return fail(error, ERROR_INPUT,
                        "%s ends at %g s, but a step of '%s' starts at %g s; --rate gives the rows "
                        "a second of the tables",
                        table->path, table->end, name, action->start);
        observation_mean(observation_at_end(table, action, state % 2, protocol, shown->span),
                         matrix_row(shown->states, state));
    }
    return true;
}

static json_t *names_to_json(const GPtrArray *names) {
    json_t *list = json_array();
    for (guint i = 0; i < names->len; i++)
        json_array_append_new(list, json_string(names->pdata[i]));
    return list;
}

static void split_time(double time, float *parts) {
    parts[0] = (float)time;
    parts[1] = (float)(time - parts[0]);
}

bool corpus_store(const Corpus *corpus, Tensors *tensors, json_t *object, GError **error) {
    const Demonstrations *shown = &corpus->shown;
    g_auto(Matrix) table = {0}, means = {0};
    if (!matrix_alloc(&table, shown->count, ACTION_COLUMNS, error) ||
        (shown->width && !demonstrations_means(shown, &means, error)))
        return false;
    for (int i = 0; i < shown->count; i++) {
        const Action *action = &shown->actions[i];
        float *row = matrix_row(table, i);
        row[STEP] = (float)action->step;
        row[RECORDING] = (float)action->recording;
        row[TASK] = (float)action->task;
        split_time(action->start, row + START);
        split_time(action->end, row + END);
    }
    tensors_take(tensors, ACTIONS, &table);
    if (shown->width)
        tensors_take(tensors, OBSERVATIONS, &means);
    json_object_update_new(object, json_pack("{sf so so}", "seconds", shown->span, "recordings",
                                             names_to_json(corpus->recordings), "tasks",
                                             names_to_json(corpus->tasks)));
    return true;
}

static int names_from_json(const json_t *list, GPtrArray *names) {
    for (size_t i = 0; json_is_string(json_array_get(list, i)); i++)
        g_ptr_array_add(names, g_strdup(json_string_value(json_array_get(list, i))));
    return (int)names->len;
}

static bool is_index(float value, int count) {
    return value >= 0 && value < (float)count;
}

static bool restore_action(Action *action, const float *row, const Demonstrations *shown) {
    if (!is_index(row[STEP], shown->steps) || !is_index(row[RECORDING], shown->recordings) ||
        !is_index(row[TASK], shown->tasks))
        return false;
    *action = (Action){(int)row[STEP], (int)row[RECORDING], (int)row[TASK],
                       .start = (double)row[START] + row[START + 1],
                       .end = (double)row[END] + row[END + 1]};
    return true;
}

bool corpus_restore(Corpus *corpus, const Tensors *tensors, const json_t *object, int steps,
                    GError **error) {
    Matrix table, means = tensors_find(tensors, OBSERVATIONS);
    if (!tensors_need(tensors, ACTIONS, -1, ACTION_COLUMNS, &table, error) ||
        (means.data && !tensors_need(tensors, OBSERVATIONS, 2 * table.rows, -1, &means, error)) ||
        !corpus_begin(corpus, table.rows, error))
        return false;
    Demonstrations *shown = &corpus->shown;
    shown->count = table.rows;
    shown->steps = steps;
    shown->recordings = names_from_json(json_object_get(object, "recordings"), corpus->recordings);
    shown->tasks = names_from_json(json_object_get(object, "tasks"), corpus->tasks);
    shown->width = means.cols;
    shown->span = json_get_number(object, "seconds");
    if (shown->count == 0 || !(shown->span > 0))
        return fail(error, ERROR_INPUT, "its demonstrations are missing");
    for (int i = 0; i < shown->count; i++) {
        Action *action = &shown->actions[i];
        if (!restore_action(action, matrix_row(table, i), shown))
            return fail(error, ERROR_INPUT, "it names a step or a recording that it does not list");
        if (shown->width) {
            action->opening.rows = matrix_rows(means, 2 * i, 1);
            action->closing.rows = matrix_rows(means, 2 * i + 1, 1);
        }
    }
    count_remaining(shown);
    return true;
}
