#include "review/tracker.h"

#include "math/linear.h"
#include "review/effort_meter.h"
#include "review/performance.h"
#include "review/sentences.h"

#include <string.h>

/* Another step is given once it is this much likelier than the present one. */
static const float SWITCH_MARGIN = 0.15F;
/* Stillness of this share of a step, outside a cycle, is background. */
static const double IDLE = 0.2;

struct Tracker {
    const Tracking *tracking;
    Thresholds thresholds;
    GArray *suspects; /* in place of those */
    Filter *filter;
    Performance *performance;
    EffortMeter meter;
    double start;
    int64_t rows;
    float *cell; /* the mean of its rows so far */
    double effort;
    bool near;                     /* whether the scene has been like the demonstrations' */
    double far_seconds;            /* since it last was */
    double strange, strange_since; /* how much has been like no step, in steps of average length */
    TrackerState state;
    guint8 *told; /* for each step, and then none: a bit for each kind that this cycle has had */
    bool faulty;
    GArray *events;
};

const char *tracker_event_name(EventKind kind) {
    static const char *const names[] = {[EVENT_STEP] = "step",
                                        [EVENT_DEVIATION] = "deviation",
                                        [EVENT_CYCLE] = "cycle",
                                        [EVENT_LOST] = "lost",
                                        [EVENT_END] = "end"};
    return names[kind];
}

static void event_clear(void *event) {
    g_free(((TrackerEvent *)event)->message);
}

static void tell(Tracker *tracker, TrackerEvent event) {
    event.time = tracker->state.time;
    event.cycle = tracker->state.begun;
    event.since = CLAMP(event.since, tracker->start, event.time);
    g_array_append_val(tracker->events, event);
}

static void keep_suspect(GArray *suspects, Deviation deviation) {
    for (guint i = suspects->len; i-- > 0;) {
        Deviation *each = &g_array_index(suspects, Deviation, i);
        if (each->kind == deviation.kind && each->step == deviation.step) {
            *each = deviation.odds > each->odds ? deviation : *each;
            return;
        }
    }
    g_array_append_val(suspects, deviation);
}

static bool suspect(void *data, Deviation deviation, double since) {
    Tracker *tracker = data;
    const Tracking *tracking = tracker->tracking;
    guint8 *told = &tracker->told[deviation.step < 0 ? tracking->rules.steps : deviation.step];
    if (tracker->suspects)
        keep_suspect(tracker->suspects, deviation);
    if (tracker->suspects || *told >> deviation.kind & 1 ||
        !thresholds_pass(&tracker->thresholds, &deviation))
        return *told >> deviation.kind & 1;
    *told |= 1 << deviation.kind;
    tracker->faulty = true;
    tracker->state.deviations++;
    since = fmax(since, tracker->start);
    tell(tracker,
         (TrackerEvent){
             EVENT_DEVIATION, .since = since, deviation.step < 0 ? ROW_UNKNOWN : deviation.step,
             fmin(thresholds_probability(&tracker->thresholds, &deviation), 0.99), deviation.kind,
             deviation_sentence_new(&deviation, &tracking->rules, tracking->timings, since,
                                    tracker->state.time, SAID_LIVE)});
    return true;
}

static void begun(void *data) {
    Tracker *tracker = data;
    memset(tracker->told, 0, tracker->tracking->rules.steps + 1);
    tracker->faulty = false;
    tracker->state.begun++;
}

static void finished(void *data, double start, double end, double seen) {
    Tracker *tracker = data;
    double duration = fmax(end - fmax(start, tracker->start), 0);
    tracker->state.cycles++;
    tell(tracker, (TrackerEvent){
                      EVENT_CYCLE, .since = start, ROW_UNKNOWN, seen,
                      .message = g_strdup_printf("cycle %d took %.1f s%s", tracker->state.cycles,
                                                 duration, tracker->faulty ? ", and deviates" : ""),
                      duration, !tracker->faulty});
}

Tracker *tracker_new(const Tracking *tracking, const Thresholds *thresholds, double start,
                     GError **error) {
    g_autoptr(Tracker) tracker = g_new0(Tracker, 1);
    int columns = tracking->causal.model->view.axes.cols;
    tracker->tracking = tracking;
    if (thresholds)
        tracker->thresholds = *thresholds;
    else
        tracker->suspects = g_array_new(false, false, sizeof(Deviation));
    tracker->performance =
        performance_new(tracking, (PerformanceListener){suspect, begun, finished, tracker});
    tracker->start = start;
    tracker->state = (TrackerState){start, ROW_UNKNOWN, start};
    tracker->cell = g_new0(float, columns);
    tracker->told = g_new0(guint8, tracking->rules.steps + 1);
    tracker->events = g_array_new(false, false, sizeof(TrackerEvent));
    g_array_set_clear_func(tracker->events, event_clear);
    return (tracker->filter = filter_new(&tracking->causal, error)) &&
                   effort_meter_start(&tracker->meter, &tracking->pace, columns, error)
               ? g_steal_pointer(&tracker)
               : NULL;
}

void tracker_free(Tracker *tracker) {
    if (!tracker)
        return;
    g_clear_pointer(&tracker->suspects, g_array_unref);
    filter_free(tracker->filter);
    performance_free(tracker->performance);
    effort_meter_clear(&tracker->meter);
    g_free(tracker->cell);
    g_free(tracker->told);
    g_array_unref(tracker->events);
    g_free(tracker);
}

/* A cell that is far from the demonstrations shows something else. But where all is far, the scene
 * is new: from the start, or after a whole recording's time. */
static bool is_foreign(Tracker *tracker, double seconds) {
    const Tracking *tracking = tracker->tracking;
    const StepModel *model = tracking->causal.model;
    bool far = landmarks_are_far(&model->landmarks, model->usual.distance, tracker->cell);
    bool was_near = tracker->near;
    tracker->far_seconds = far ? tracker->far_seconds + seconds : 0;
    tracker->near = !far || (was_near && tracker->far_seconds < model->view.rows / tracking->rate);
    if (tracker->near != was_near && tracker->rows > tracking->causal.cell_rows)
        filter_reset(tracker->filter);
    return far && tracker->near;
}

static void give(Tracker *tracker, int step, double since, double probability) {
    const Tracking *tracking = tracker->tracking;
    TrackerState *state = &tracker->state;
    double odds = tracking->offset + tracking->slope * odds_of_probability(probability);
    state->confidence = tracker->suspects ? probability : 1 / (1 + exp(-odds));
    if (step == state->step)
        return;
    state->step = step;
    state->since = fmax(since, state->since);
    tell(tracker, (TrackerEvent){EVENT_STEP, .since = state->since, step, state->confidence});
}

static void choose_step(Tracker *tracker, const Belief *beliefs, double effort) {
    const Tracking *tracking = tracker->tracking;
    int steps = tracking->rules.steps, present = label_of_step(tracker->state.step, steps),
        best = 0;
    double idle = performance_idle(tracker->performance), time = tracker->state.time;
    for (int label = 1; label <= steps; label++)
        best = beliefs[label].probability > beliefs[best].probability ? label : best;
    if (present != NO_LABEL &&
        beliefs[best].probability < beliefs[present].probability + SWITCH_MARGIN)
        best = present;
    if (!performance_is_open(tracker->performance) && effort < EFFORT_STILL &&
        idle >= IDLE * tracking_step_seconds(tracking))
        give(tracker, ROW_BACKGROUND, time - idle, 1);
    else
        give(tracker, best < steps ? best : ROW_BACKGROUND,
             time - beliefs[best].age * tracking_cell_seconds(tracking), beliefs[best].probability);
}

/* What is foreign is unknown, and so is work in background where the demonstrations have none. */
static void suspect_unknown(Tracker *tracker, TrackedCell cell) {
    const Tracking *tracking = tracker->tracking;
    bool pauses = tracking->causal.lengths[tracking->rules.steps] > 0;
    if (cell.beliefs && (pauses || tracker->state.step >= 0)) {
        tracker->strange = 0;
        return;
    }
    if (tracker->strange == 0)
        tracker->strange_since = cell.beliefs ? tracker->state.since : cell.time - cell.seconds;
    tracker->strange += (cell.beliefs ? cell.effort : 1) / tracking->causal.length;
    if (performance_is_open(tracker->performance))
        suspect(tracker,
                (Deviation){DEVIATION_UNKNOWN, -1, .other = -1,
                            .odds = odds_of_strange(tracker->strange)},
                tracker->strange_since);
}

static void take_cell(Tracker *tracker) {
    const Tracking *tracking = tracker->tracking;
    TrackerState *state = &tracker->state;
    TrackedCell cell = {state->time, tracking_cell_seconds(tracking), .effort = tracker->effort};
    if (is_foreign(tracker, cell.seconds)) {
        double since = state->time - tracker->far_seconds;
        double weight = tracker->far_seconds / tracking_step_seconds(tracking);
        if (weight >= IDLE || state->step == ROW_UNKNOWN)
            give(tracker, ROW_BACKGROUND, since, 1);

    } else {
        filter_advance(tracker->filter, tracker->cell, (float)cell.effort,
                       performance_favour(tracker->performance));
        choose_step(tracker, cell.beliefs = filter_beliefs(tracker->filter), cell.effort);
    }
    suspect_unknown(tracker, cell);
    cell.step = state->step;
    cell.since = state->since;
    performance_add(tracker->performance, cell);
    state->progress = performance_progress(tracker->performance);
    state->step_progress = performance_step_progress(tracker->performance, state->step);
}

void tracker_push(Tracker *tracker, const float *row) {
    const Tracking *tracking = tracker->tracking;
    int size = tracking->causal.cell_rows, columns = tracking->causal.model->view.axes.cols;
    vector_add_scaled(tracker->cell, 1 / (float)size, row, columns);
    /* Outside a cycle nothing is under way, so not even a step that is all waiting. */
    int step = performance_is_open(tracker->performance) ? tracker->state.step : ROW_BACKGROUND;
    tracker->effort += effort_meter_add(&tracker->meter, row, step) / size;
    tracker->state.time = tracker->start + (double)++tracker->rows / tracking->rate;
    if (tracker->rows % size)
        return;
    take_cell(tracker);
    memset(tracker->cell, 0, columns * sizeof(float));
    tracker->effort = 0;
}

void tracker_interrupt(Tracker *tracker, const char *reason) {
    performance_interrupt(tracker->performance);
    filter_reset(tracker->filter);
    TrackerState *state = &tracker->state;
    state->step = ROW_UNKNOWN;
    state->since = state->time;
    state->confidence = state->progress = state->step_progress = 0;
    if (reason)
        tell(tracker, (TrackerEvent){EVENT_LOST, .since = state->time, ROW_UNKNOWN, 1,
                                     .message = g_strdup(reason)});
}

void tracker_end(Tracker *tracker) {
    const TrackerState *state = &tracker->state;
    performance_end(tracker->performance, state->time);
    g_autoptr(GString) message = g_string_new("");
    g_string_printf(message, "%d cycle%s, %d deviation%s", state->cycles,
                    state->cycles == 1 ? "" : "s", state->deviations,
                    state->deviations == 1 ? "" : "s");
    const TaskGraph *graph = tracker->tracking->rules.reference.graph;
    for (int step = 0, left = 0;
         performance_is_open(tracker->performance) && step < task_graph_size(graph); step++)
        if (!tracker_has(tracker, step) && !task_graph_step(graph, step)->optional)
            g_string_append_printf(message, "%s%s", left++ ? ", " : "; it ends without ",
                                   task_graph_step(graph, step)->name);
    tell(tracker, (TrackerEvent){EVENT_END, .since = state->time, ROW_UNKNOWN, 1,
                                 .message = g_strdup(message->str)});
}

TrackerState tracker_state(const Tracker *tracker) {
    TrackerState state = tracker->state;
    state.step = MAX(state.step, ROW_BACKGROUND);
    return state;
}

GArray *tracker_events(const Tracker *tracker) {
    return tracker->events;
}

bool tracker_has(const Tracker *tracker, int step) {
    return performance_has(tracker->performance, step);
}

bool tracker_allows_next(const Tracker *tracker, int step) {
    return step != tracker->state.step &&
           performance_allows_next(tracker->performance, tracker->state.step, step);
}

const GArray *tracker_suspects(const Tracker *tracker) {
    return tracker->suspects;
}
