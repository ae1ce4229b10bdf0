#include "api/live.h"

#include "learn/join.h"
#include "learn/reduce.h"
#include "review/sentences.h"

#include <string.h>

const Setting tracker_settings[] = {
    {"strictness", SETTING_REAL, "0.5", "S",
     "False alarms in correct cycles: 3% at 0, 10% at 0.5, 30% at 1", 0, 1},
    {0},
};

StwTracker *live_new(StwProcedure *handle, const Call *call, double start, GError **error) {
    const Tracking *tracking = handle_tracking(handle, call->job, error);
    if (!tracking)
        return NULL;
    g_autoptr(StwTracker) live = g_new0(StwTracker, 1);
    live->handle = handle;
    live->events = g_array_new(false, false, sizeof(StwEvent));
    live->next = g_ptr_array_new();
    Thresholds thresholds =
        thresholds_fit(tracking->attempts, settings_real(call->settings, "strictness"));
    int width = handle->reducers.width;
    if (width != tracking->causal.model->view.axes.cols) {
        g_set_error(error, STEPWISE_ERROR, ERROR_INPUT,
                    "the parts of %s do not fit each other; restore it, or learn it again",
                    handle->procedure->folder);
        return NULL;
    }
    if (!(live->tracker = tracker_new(tracking, &thresholds, start, error)) ||
        !matrix_alloc(&live->latest, 1, width, error) ||
        !matrix_alloc(&live->joined, 1, width, error))
        return NULL;
    for (int c = 0; c < width; c++)
        live->latest.data[c] = NAN;
    if (!procedure_reliable(handle->procedure))
        job_warn(call->job, "the steps of %s are no better than chance, so events mean little",
                 handle->procedure->folder);
    return g_steal_pointer(&live);
}

void stw_tracker_free(StwTracker *tracker) {
    if (!tracker)
        return;
    for (int s = 0; s < LIMIT_STREAMS; s++) {
        live_sampler_free(tracker->streams[s].sampler);
        upright_clear(&tracker->uprights[s]);
    }
    tracker_free(tracker->tracker);
    matrix_clear(&tracker->latest);
    matrix_clear(&tracker->joined);
    g_array_unref(tracker->events);
    g_ptr_array_unref(tracker->next);
    g_free(tracker);
}

static bool reduce_row(StwTracker *live, int stream, Matrix row, GError **error) {
    const Reducers *reducers = &live->handle->reducers;
    g_auto(Matrix) reduced = {0};
    if (!reduce_apply(reducers_at(reducers, stream), row, &reduced, error))
        return false;
    float *place = live->latest.data;
    for (int s = 0; s < stream; s++)
        place += reducers->widths[s];
    memcpy(place, reduced.data, reduced.cols * sizeof(float));
    return true;
}

static bool take_row(StwTracker *live, Arrival arrival, double before, GError **error) {
    const Recipe *recipe = &live->handle->streams[arrival.stream].recipe;
    int64_t samples = (int64_t)ceil(before * recipe->rate - 0.5);
    if (samples <= live->streams[arrival.stream].samples)
        return true;
    live->streams[arrival.stream].samples = samples;
    g_auto(Matrix) row = {0};
    if (!matrix_alloc(&row, 1, recipe->columns, error))
        return false;
    memcpy(row.data, arrival.row, MIN(arrival.columns, (size_t)row.cols) * sizeof(float));
    return reduce_row(live, arrival.stream, row, error);
}

static bool take_frame(StwTracker *live, Arrival arrival, double before, Job *job, GError **error) {
    LiveSampler **sampler = &live->streams[arrival.stream].sampler;
    if (!*sampler) {
        const Backbone *backbone = handle_backbone(live->handle, arrival.stream, job, error);
        if (!backbone ||
            !(*sampler = live_sampler_new(&live->handle->streams[arrival.stream].recipe, backbone,
                                          arrival.frame_rate, error)))
            return false;
    }
    /* A frame that is shown for long is embedded twice, the second time as standing still. */
    for (int rows = 0; live_sampler_wanted(*sampler) < before;) {
        bool made = false, missed = live_sampler_wanted(*sampler) < live->time - VIDEO_TIME_ERROR;
        if (!live_sampler_take(*sampler, missed || rows > 1 ? NULL : arrival.draw, arrival.data,
                               live->time, &made, error) ||
            (made && !reduce_row(live, arrival.stream, live_sampler_row(*sampler), error)))
            return false;
        rows += made;
    }
    return true;
}

/* Each stream takes its samples before that time. */
static bool take_all(StwTracker *live, const Arrival *arrivals, int count, double before, Job *job,
                     GError **error) {
    for (int i = 0; i < count; i++)
        if (!(arrivals[i].row ? take_row(live, arrivals[i], before, error)
                              : take_frame(live, arrivals[i], before, job, error)))
            return false;
    return true;
}

static bool push_latest(StwTracker *live, GError **error) {
    Matrix joined = live->joined;
    memcpy(joined.data, live->latest.data, joined.cols * sizeof(float));
    if (live->handle->count > 1 && !join_apply(live->handle->procedure->model, joined, error))
        return false;
    for (int c = 0; c < joined.cols; c++)
        joined.data[c] = isfinite(joined.data[c]) ? joined.data[c] : 0;
    tracker_push(live->tracker, joined.data);
    live->rows++;
    return true;
}

static double row_time(const StwTracker *live) {
    return ((double)live->rows + 0.5) / live->handle->rate;
}

/* A sample is what is in force at its middle. */
bool live_arrive(StwTracker *live, const Arrival *arrivals, int count, double until, Job *job,
                 GError **error) {
    while (row_time(live) < until - VIDEO_TIME_ERROR)
        if (!take_all(live, arrivals, count, row_time(live) + VIDEO_TIME_ERROR / 2, job, error) ||
            !push_latest(live, error) || !job_progress(job, NULL, 0, 0, error))
            return false;
    if (!take_all(live, arrivals, count, until - VIDEO_TIME_ERROR, job, error))
        return false;
    live->time = until;
    return true;
}

double live_wanted(const StwTracker *live, int stream) {
    const LiveSampler *sampler = live->streams[stream].sampler;
    return sampler ? live_sampler_wanted(sampler) : live->time;
}

static const char *name_of(const TaskGraph *graph, int step) {
    return step >= 0                ? task_graph_step(graph, step)->name
           : step == ROW_BACKGROUND ? BACKGROUND
                                    : NULL;
}

StwState live_state(StwTracker *live) {
    const TaskGraph *graph = live->handle->procedure->graph;
    const GArray *events = tracker_events(live->tracker);
    g_array_set_size(live->events, events->len);
    for (guint i = 0; i < events->len; i++) {
        TrackerEvent each = g_array_index(events, TrackerEvent, i);
        g_array_index(live->events, StwEvent, i) =
            (StwEvent){tracker_event_name(each.kind),
                       each.time,
                       each.since,
                       name_of(graph, each.step),
                       each.confidence,
                       each.kind == EVENT_DEVIATION ? deviation_kind_name(each.deviation) : NULL,
                       each.message,
                       each.duration,
                       each.ok};
    }
    g_ptr_array_set_size(live->next, 0);
    for (int step = 0; step < task_graph_size(graph); step++)
        if (tracker_allows_next(live->tracker, step))
            g_ptr_array_add(live->next, task_graph_step(graph, step)->name);
    g_ptr_array_add(live->next, NULL);
    TrackerState state = tracker_state(live->tracker);
    return (StwState){state.time,
                      name_of(graph, state.step),
                      state.since,
                      state.confidence,
                      state.progress,
                      state.step_progress,
                      (const char *const *)live->next->pdata,
                      (const StwEvent *)(void *)live->events->data,
                      live->events->len};
}

void live_forget_events(StwTracker *live) {
    g_array_set_size(tracker_events(live->tracker), 0);
}
