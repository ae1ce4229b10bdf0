/* Segmenting the arrays that a caller holds. */
#include "api/handle.h"
#include "features/held.h"
#include "learn/join.h"
#include "learn/learn.h"
#include "procedure/segmenting.h"

struct StwSegments {
    Segments *rows;
};

typedef struct {
    StwProcedure *handle;
    const StwArray *arrays;
    size_t count;
    StwSegments **result;
} HeldCall;

static Held held_of(const StwArray *array) {
    return (Held){array->count,  array->rate,  array->rows,  array->columns,
                  array->frames, array->width, array->height};
}

/* Adds the array as a part, with its reduced features. */
static bool add_part(Recording *whole, StwProcedure *handle, const StwArray *array, Job *job,
                     GError **error) {
    int stream = handle_find_stream(handle, array->stream, array->frames != NULL, error);
    if (stream < 0)
        return false;
    const HandleStream *own = &handle->streams[stream];
    Held held = held_of(array);
    Recording *part = held_recording_new(held, &own->recipe, error);
    const Backbone *backbone = NULL;
    if (part) {
        part->stream = g_strdup(own->name);
        part->offset = array->offset;
        recording_add_part(whole, part);
    }
    bool done =
        part &&
        ((part->end + part->offset > 0 && part->end + part->offset <= LIMIT_SECONDS) ||
         fail(error, ERROR_USAGE, "with its offset, the array ends at %g s; correct that",
              part->end + part->offset)) &&
        (!held.frames || (backbone = handle_backbone(handle, stream, job, error))) &&
        held_scan(held, part, &own->recipe, backbone, job, reduce_block,
                  &(Reducing){reducers_at(&handle->reducers, stream), &part->features}, error);
    if (!done && handle->count > 1)
        g_prefix_error(error, "%s: ", own->name);
    return done;
}

static bool join_parts(Recording *whole, const StwProcedure *handle, Job *job, GError **error) {
    whole->start = INFINITY;
    whole->end = 0;
    whole->rate = handle->rate;
    for (int p = 0; p < (int)whole->parts->len; p++) {
        const Recording *part = recordings_at(whole->parts, p);
        whole->start = fmin(whole->start, fmax(0, part->offset));
        whole->end = fmax(whole->end, part->end + part->offset);
    }
    if (sample_count(whole->end - whole->start, whole->rate) > LIMIT_ROWS)
        return fail(error, ERROR_LIMIT,
                    "the arrays cover %.0f s, past the limit of %d samples; check their offsets",
                    whole->end - whole->start, LIMIT_ROWS);
    if (!reducers_begin(&handle->reducers, whole, error))
        return false;
    for (int s = 0; s < handle->count; s++) {
        bool given = false;
        for (int p = 0; p < (int)whole->parts->len; p++) {
            const Recording *part = recordings_at(whole->parts, p);
            if (g_strcmp0(part->stream, handle->streams[s].name) != 0)
                continue;
            reducers_place(&handle->reducers, whole, s, part, part->features);
            given = true;
        }
        if (!given)
            job_note(job, "The stream '%s' is not given, so the others decide.",
                     handle->streams[s].name);
    }
    reducers_end(&handle->reducers, whole);
    return handle->count == 1 || join_apply(handle->procedure->model, whole->features, error);
}

static bool segment_held(Call *call, GError **error) {
    const HeldCall *given = call->data;
    StwProcedure *handle = given->handle;
    if (!handle_need_place(handle, error) || !handle_need_place(given->result, error) ||
        !procedure_need_model(handle->procedure, error))
        return false;
    if (!given->arrays || given->count == 0)
        return fail(error, ERROR_INPUT, "there is nothing to segment; give at least one array");
    g_autoptr(GPtrArray) recordings = recordings_new();
    Recording *whole = recording_new("array", "array", RECORDING_TABLE);
    g_ptr_array_add(recordings, whole);
    for (size_t i = 0; i < given->count; i++)
        if (!add_part(whole, handle, &given->arrays[i], call->job, error))
            return false;
    g_autoptr(Settings) settings = learn_settings_from_json(handle->procedure->settings, error);
    const StepModel *model = NULL;
    if (!settings || !join_parts(whole, handle, call->job, error) ||
        (learn_uses_step_model(settings) && !(model = handle_model(handle, call->job, error))))
        return false;
    Segments *rows =
        procedure_segment_with(handle->procedure, model, recordings, NULL, call->job, error);
    if (rows)
        *given->result = g_memdup2(&(StwSegments){rows}, sizeof(StwSegments));
    return rows != NULL;
}

StwStatus stw_procedure_segment_streams(StwContext *context, StwProcedure *procedure,
                                        const StwArray *arrays, size_t count,
                                        const StwOptions *options, StwSegments **segments) {
    static const Command command = {"stw_procedure_segment", 0, NULL, segment_held};
    if (segments)
        *segments = NULL;
    HeldCall given = {procedure, arrays, count, segments};
    return command_run(&command, (Call){.data = &given}, context, options, NULL);
}

StwStatus stw_procedure_segment_rows(StwContext *context, StwProcedure *procedure,
                                     const float *rows, size_t count, size_t columns, double rate,
                                     const StwOptions *options, StwSegments **segments) {
    StwArray array = {.count = count, .rate = rate, .rows = rows, .columns = columns};
    return stw_procedure_segment_streams(context, procedure, &array, 1, options, segments);
}

StwStatus stw_procedure_segment_frames(StwContext *context, StwProcedure *procedure,
                                       const unsigned char *frames, size_t count, size_t height,
                                       size_t width, double rate, const StwOptions *options,
                                       StwSegments **segments) {
    StwArray array = {
        .count = count, .rate = rate, .frames = frames, .height = height, .width = width};
    return stw_procedure_segment_streams(context, procedure, &array, 1, options, segments);
}

int stw_segments_get(const StwSegments *segments, size_t index, StwSegment *segment) {
    if (index >= (size_t)segments->rows->count)
        return 0;
    const Segment *row = &segments->rows->rows[index];
    *segment = (StwSegment){row->recording, row->start, row->end, row->step, row->confidence};
    return 1;
}

void stw_segments_free(StwSegments *segments) {
    if (segments)
        segments_free(segments->rows);
    g_free(segments);
}
