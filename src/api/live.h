/* From rows and frames that arrive to a tracker's state, for the public tracker and for `watch`. */
#pragma once

#include "api/handle.h"
#include "features/live_sampler.h"
#include "media/upright.h"
#include "review/tracker.h"

extern const Setting tracker_settings[];

/* What one stream shows from the last time up to the next: a row, or a frame. */
typedef struct {
    int stream;
    const float *row;
    size_t columns;
    FrameDraw draw; /* NULL, like the row, for a frame that is dropped */
    void *data;
    double frame_rate;
} Arrival;

typedef struct {
    LiveSampler *sampler;
    int64_t samples; /* that were taken from rows */
} LiveStream;

struct StwTracker {
    StwProcedure *handle;
    Tracker *tracker;
    double rate;    /* of what the caller pushes, or 0 */
    int64_t pushed; /* by the caller */
    double time;    /* up to which all has arrived */
    int64_t rows;   /* that the tracker has had */
    bool ended;
    LiveStream streams[LIMIT_STREAMS];
    Matrix latest, joined; /* a row of reduced features, with NAN for a stream that has not come */
    Upright uprights[LIMIT_STREAMS];
    /* What the public state points to. */
    GArray *events;
    GPtrArray *next;
};

/* start is the time of its first row. The call lists tracker_settings. */
StwTracker *live_new(StwProcedure *handle, const Call *call, double start, GError **error);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StwTracker, stw_tracker_free)

/* `until` counts from the start. */
bool live_arrive(StwTracker *live, const Arrival *arrivals, int count, double until, Job *job,
                 GError **error);
/* The next time at which a stream's frame matters. */
double live_wanted(const StwTracker *live, int stream);

/* With the events since live_forget_events. It is valid until the tracker changes. */
StwState live_state(StwTracker *live);
void live_forget_events(StwTracker *live);
