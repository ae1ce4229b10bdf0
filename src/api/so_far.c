#include "api/so_far.h"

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
    g_autoptr(GHashTable) index = segments_index_new(procedure->segments);
    SegmentRun run = segments_indexed(index, seen.recording->name);
    bool own = run.count > 0 && g_ptr_array_find(procedure->recordings, seen.recording, NULL);
    g_autoptr(GArray) done = g_array_new(false, false, sizeof(int));
    if (own ? !read_steps(done, planning, run, now->time, error)
            : !decode_steps(done, planning, call, seen.recording, now->time, error))
        return NULL;
    return g_steal_pointer(&done);
}
