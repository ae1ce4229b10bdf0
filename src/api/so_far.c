#include "api/so_far.h"

#include "base/limits.h"
#include "model/decode.h"
#include "procedure/step_model.h"

/* A procedure that was made from labels stores no step model, so one is fitted to them. */
static const StepModel *step_model_of(Reader *reader, const Call *call, GError **error) {
    if (reader->procedure->step_of_state->len > 0 || reader->model.steps)
        return reader_step_model(reader, call, error);
    FitProblem problem = {.effort = FIT_AS_GIVEN, call->job};
    return procedure_fit_step_model(reader->procedure, &reader->model, problem, error)
               ? &reader->model
               : NULL;
}

static bool append_step(GArray *done, const Planning *planning, const char *name, GError **error) {
    int step = task_graph_find(planning->trained->steps, name);
    if (step < 0)
        return fail(error, ERROR_USAGE,
                    "the recording shows '%s', which the planner does not know; train it on the "
                    "procedure's own steps with `stepwise train-planner %s`",
                    name, planning->reader.procedure->folder);
    if (done->len == 0 || g_array_index(done, int, done->len - 1) != step)
        g_array_append_val(done, step);
    return true;
}

/* One of the procedure's own recordings has its segments, with the user's corrections. */
static bool read_steps(GArray *done, const Planning *planning, SegmentRun run, double until,
                       GError **error) {
    for (const Segment *row = run.rows; row < run.rows + run.count && row->start < until; row++)
        if (!segment_is_background(row) && !append_step(done, planning, row->step, error))
            return false;
    return true;
}

bool task_has_step(const Trained *trained, int task, int step) {
    for (int i = 0; i < trained->corpus.shown.count; i++)
        if (trained->corpus.shown.actions[i].task == task &&
            trained->corpus.shown.actions[i].step == step)
            return true;
    return false;
}

/* Holds back the steps of all tasks but the one that has most of the labelling's time. */
static void keep_to_one_task(const Planning *planning, const Labelling *labelling, float *bonus) {
    static const float HELD_BACK = -30;
    const TaskGraph *graph = planning->reader.procedure->graph;
    const Trained *trained = planning->trained;
    int size = task_graph_size(graph), rows[LIMIT_STEPS] = {0}, most = -1;
    for (int row = 0; row < labelling->rows; row++)
        rows[MAX(labelling->step[row], 0)] += labelling->step[row] >= 0;
    for (int task = 0; task < trained->corpus.shown.tasks; task++) {
        bool has[LIMIT_STEPS];
        int own = 0;
        for (int step = 0; step < size; step++) {
            has[step] = task_has_step(
                trained, task, task_graph_find(trained->steps, task_graph_step(graph, step)->name));
            own += has[step] ? rows[step] : 0;
        }
        for (int step = 0; own > most && step < size; step++)
            bonus[step] = has[step] ? 0 : HELD_BACK;
        most = MAX(most, own);
    }
}

static bool decode_steps(GArray *done, Planning *planning, const Call *call,
                         const Recording *recording, double until, GError **error) {
    const StepModel *model = step_model_of(&planning->reader, call, error);
    Recording part = *recording;
    part.features.rows = recording_row(recording, until) + 1;
    part.end = recording_time(recording, part.features.rows);
    g_auto(Labelling) labelling = {0};
    if (!model ||
        !decode_recording(&labelling, model, &part, NULL, usual_inference(), call->job, error))
        return false;
    if (planning->trained->corpus.shown.tasks > 1) {
        float bonus[LIMIT_STEPS] = {0};
        Inference inference = usual_inference();
        inference.bonus = bonus;
        keep_to_one_task(planning, &labelling, bonus);
        if (!decode_recording(&labelling, model, &part, NULL, inference, &(Job){0}, error))
            return false;
    }
    const TaskGraph *graph = planning->reader.procedure->graph;
    for (int row = 0; row < labelling.rows; row++) {
        int step = labelling.step[row];
        if (step >= 0 && (row == 0 || step != labelling.step[row - 1]) &&
            !append_step(done, planning, task_graph_step(graph, step)->name, error))
            return false;
    }
    return true;
}

GArray *steps_so_far_new(Planning *planning, Call *call, const char *text, Moment *now,
                         GError **error) {
    const Procedure *procedure = planning->reader.procedure;
    if (procedure->recordings->len == 0) {
        g_set_error(error, STEPWISE_ERROR, ERROR_USAGE,
                    "%s was made from labels alone, so it cannot look at a recording; train it "
                    "with the recordings",
                    procedure->folder);
        return NULL;
    }
    ObservedMoment seen;
    if (!reader_observe(&planning->reader, call, text, &seen, error))
        return NULL;
    *now = (Moment){seen.recording, isnan(seen.time) ? seen.recording->end : seen.time};
    SegmentRun run = segments_of(procedure->segments, seen.recording->name);
    bool own = run.count > 0 && g_ptr_array_find(procedure->recordings, seen.recording, NULL);
    g_autoptr(GArray) done = g_array_new(false, false, sizeof(int));
    if (own ? !read_steps(done, planning, run, now->time, error)
            : !decode_steps(done, planning, call, seen.recording, now->time, error))
        return NULL;
    return g_steal_pointer(&done);
}
