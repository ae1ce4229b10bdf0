/* Follows a recording row by row, from the past alone and in constant memory. */
#pragma once

#include "review/tracking.h"

typedef enum { EVENT_STEP, EVENT_DEVIATION, EVENT_CYCLE, EVENT_LOST, EVENT_END } EventKind;

const char *tracker_event_name(EventKind kind);

typedef struct {
    EventKind kind;
    double time, since; /* how much had been seen, and when it began */
    int step;           /* or ROW_BACKGROUND; ROW_UNKNOWN where it is about none */
    double confidence;
    DeviationKind deviation;
    char *message;   /* for people; NULL for a step */
    double duration; /* of a cycle */
    bool ok;         /* whether a cycle had no deviation */
    int cycle;       /* how many had begun */
} TrackerEvent;

typedef struct {
    double time;
    int step; /* or ROW_BACKGROUND */
    double since, confidence;
    double progress, step_progress; /* from 0 to 1 */
    int begun, cycles, deviations;  /* so far; the cycles that have begun, and finished */
} TrackerState;

typedef struct Tracker Tracker;

/* Its first row begins at the time `start`. Without thresholds it states nothing, and keeps all
 * that it suspects. It borrows the tracking. */
Tracker *tracker_new(const Tracking *tracking, const Thresholds *thresholds, double start,
                     GError **error);
void tracker_free(Tracker *tracker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tracker, tracker_free)

/* One row of reduced features. */
void tracker_push(Tracker *tracker, const float *row);
/* Says that what comes next may be in the middle of a cycle. With a reason, that is an event. */
void tracker_interrupt(Tracker *tracker, const char *reason);
void tracker_end(Tracker *tracker);

TrackerState tracker_state(const Tracker *tracker);
/* Of TrackerEvent. The caller empties it. */
GArray *tracker_events(const Tracker *tracker);
/* Whether the present cycle has had a step, and whether the rules let it come next. */
bool tracker_has(const Tracker *tracker, int step);
bool tracker_allows_next(const Tracker *tracker, int step);

/* Of Deviation, each with its highest odds. */
const GArray *tracker_suspects(const Tracker *tracker);

static inline float odds_of_probability(double probability) {
    return (float)log((probability + 0.01) / (1.01 - probability));
}
