/* The tracker that a caller pushes rows and frames into. */
#include "api/live.h"
#include "features/held.h"

typedef struct {
    StwProcedure *handle;
    double rate;
    StwTracker **result;
} NewCall;

static void list_settings(GPtrArray *tables) {
    add_settings(tables, tracker_settings);
}

static bool make(Call *call, GError **error) {
    const NewCall *given = call->data;
    if (!handle_need_place(given->handle, error) || !handle_need_place(given->result, error))
        return false;
    if (given->rate != 0 && !(given->rate >= RECIPE_LEAST_RATE && given->rate <= RECIPE_MOST_RATE))
        return fail(error, ERROR_USAGE,
                    "the rate is %g; give a number from %g to %.0f, or 0 for the procedure's",
                    given->rate, RECIPE_LEAST_RATE, RECIPE_MOST_RATE);
    *given->result = live_new(given->handle, call, 0, error);
    if (*given->result)
        (*given->result)->rate = rate_as_stored(given->rate);
    return *given->result != NULL;
}

StwStatus stw_tracker_new(StwContext *context, StwProcedure *procedure, double rate,
                          const StwOptions *options, StwTracker **tracker) {
    static const Command command = {"stw_tracker_new", 0, list_settings, make};
    if (tracker)
        *tracker = NULL;
    return command_run(&command, (Call){.data = &(NewCall){procedure, rate, tracker}}, context,
                       options, NULL);
}

typedef struct {
    StwTracker *live;
    const StwArray *arrays;
    size_t count;
    StwState *state;
} PushCall;

typedef struct {
    Upright *upright;
    Picture frame;
    Framing framing;
} Drawing;

static bool draw(Picture picture, void *data, GError **error) {
    const Drawing *drawing = data;
    return upright_draw_picture(drawing->upright, drawing->frame, drawing->framing, picture, error);
}

static bool prepare(StwTracker *live, const StwArray *array, Arrival *arrival, Drawing *drawing,
                    GError **error) {
    int stream = handle_find_stream(live->handle, array->stream, array->frames != NULL, error);
    if (stream < 0)
        return false;
    const Recipe *recipe = &live->handle->streams[stream].recipe;
    Held held = {
        1, live->rate, array->rows, array->columns, array->frames, array->width, array->height};
    if (!held_check_shape(held, recipe, error))
        return false;
    for (size_t column = 0; array->rows && column < array->columns; column++)
        if (!isfinite(array->rows[column]))
            return fail(error, ERROR_INPUT,
                        "column %zu (counted from 0) is not a finite number; fill it in", column);
    if (live->rate == 0)
        live->rate = array->rows ? recipe_table_rate(recipe) : recipe->picture_rate;
    *arrival = (Arrival){stream, array->rows, array->columns, draw, drawing, live->rate};
    int width = (int)array->width, height = (int)array->height;
    *drawing = (Drawing){&live->uprights[stream], {width, height, (uint8_t *)array->frames}};
    return array->rows ||
           framing_crop(&drawing->framing, recipe->crop, &width, &height, "a frame", error);
}

static bool push_arrays(StwTracker *live, const PushCall *given, Job *job, GError **error) {
    Arrival arrivals[LIMIT_STREAMS];
    Drawing drawings[LIMIT_STREAMS];
    if (given->count == 0 || given->count > (size_t)live->handle->count)
        return fail(error, ERROR_USAGE,
                    "there are %zu streams but the procedure has %d; give those", given->count,
                    live->handle->count);
    for (size_t i = 0; i < given->count; i++)
        if (!prepare(live, &given->arrays[i], &arrivals[i], &drawings[i], error))
            return false;
    return live_arrive(live, arrivals, (int)given->count, (double)++live->pushed / live->rate, job,
                       error);
}

static bool begin_change(StwTracker *live, GError **error) {
    if (!live || live->ended)
        return fail(error, ERROR_USAGE, "the tracker is NULL or has ended; make a new one");
    live_forget_events(live);
    return true;
}

static bool push(Call *call, GError **error) {
    const PushCall *given = call->data;
    StwTracker *live = given->live;
    if (!begin_change(live, error) || !handle_need_place(given->arrays, error) ||
        !push_arrays(live, given, call->job, error))
        return false;
    if (given->state)
        *given->state = live_state(live);
    return true;
}

StwStatus stw_tracker_push_streams(StwContext *context, StwTracker *tracker, const StwArray *arrays,
                                   size_t count, StwState *state) {
    static const Command command = {"stw_tracker_push", 0, NULL, push};
    return command_run(&command, (Call){.data = &(PushCall){tracker, arrays, count, state}},
                       context, NULL, NULL);
}

StwStatus stw_tracker_push_row(StwContext *context, StwTracker *tracker, const float *row,
                               size_t columns, StwState *state) {
    return stw_tracker_push_streams(context, tracker, &(StwArray){.rows = row, .columns = columns},
                                    1, state);
}

StwStatus stw_tracker_push_frame(StwContext *context, StwTracker *tracker,
                                 const unsigned char *frame, size_t height, size_t width,
                                 StwState *state) {
    return stw_tracker_push_streams(
        context, tracker, &(StwArray){.frames = frame, .height = height, .width = width}, 1, state);
}

static bool end(Call *call, GError **error) {
    const PushCall *given = call->data;
    if (!begin_change(given->live, error))
        return false;
    given->live->ended = true;
    tracker_end(given->live->tracker);
    if (given->state)
        *given->state = live_state(given->live);
    return true;
}

StwStatus stw_tracker_end(StwContext *context, StwTracker *tracker, StwState *state) {
    static const Command command = {"stw_tracker_end", 0, NULL, end};
    return command_run(&command, (Call){.data = &(PushCall){tracker, .state = state}}, context,
                       NULL, NULL);
}
