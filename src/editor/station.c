#include "editor/station.h"

#include "editor/routes.h"
#include "review/sentences.h"

#include <string.h>

enum { MOST_EVENTS = 30 };

struct Station {
    const Procedure *procedure;
    GMutex lock;
    TrackerState state;
    bool *had, *next; /* for each step */
    json_t *events;   /* the latest, but for steps */
    bool lost;
    Picture picture;
};

Station *station_new(const Procedure *procedure) {
    int steps = task_graph_size(procedure->graph);
    Station *station = g_new(Station, 1);
    *station = (Station){procedure, .state = {.step = ROW_BACKGROUND}, g_new0(bool, steps),
                         g_new0(bool, steps), json_array()};
    g_mutex_init(&station->lock);
    return station;
}

void station_free(Station *station) {
    g_mutex_clear(&station->lock);
    g_free(station->had);
    g_free(station->next);
    json_decref(station->events);
    picture_clear(&station->picture);
    g_free(station);
}

static void add_event(Station *station, TrackerEvent event) {
    const char *kind = event.kind == EVENT_DEVIATION ? deviation_kind_name(event.deviation) : NULL;
    json_array_append_new(station->events,
                          json_pack("{ss sf si ss? ss sf si}", "event",
                                    tracker_event_name(event.kind), "time", event.time, "step",
                                    event.step, "kind", kind, "message", event.message,
                                    "confidence", event.confidence, "cycle", event.cycle));
    if (json_array_size(station->events) > MOST_EVENTS)
        json_array_remove(station->events, 0);
}

void station_update(Station *station, const Tracker *tracker, Picture picture) {
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&station->lock);
    station->state = tracker_state(tracker);
    for (int step = 0; step < task_graph_size(station->procedure->graph); step++) {
        station->had[step] = tracker_has(tracker, step);
        station->next[step] = tracker_allows_next(tracker, step);
    }
    const GArray *events = tracker_events(tracker);
    for (guint i = 0; i < events->len; i++) {
        TrackerEvent event = g_array_index(events, TrackerEvent, i);
        station->lost = event.kind == EVENT_LOST;
        if (event.kind != EVENT_STEP)
            add_event(station, event);
    }
    if (picture.rgb && (station->picture.rgb ||
                        picture_alloc(&station->picture, picture.width, picture.height, NULL)))
        memcpy(station->picture.rgb, picture.rgb, picture_bytes(picture));
}

static Reply state_reply(const Station *station) {
    const TaskGraph *graph = station->procedure->graph;
    json_t *steps = json_array();
    for (int i = 0; i < task_graph_size(graph); i++) {
        const Step *step = task_graph_step(graph, i);
        json_array_append_new(steps,
                              json_pack("{ss ss? sb sb sb}", "name", step->name, "description",
                                        step->notes.description, "optional", step->optional, "had",
                                        station->had[i], "next", station->next[i]));
    }
    TrackerState state = station->state;
    g_autofree char *folder = g_canonicalize_filename(station->procedure->folder, NULL);
    g_autofree char *title = g_filename_display_basename(folder);
    g_autoptr(json_t) all = json_pack(
        "{ss sb so sf si sf sf sf sf si si si sb sb sO}", "title", title, "reliable",
        procedure_reliable(station->procedure), "steps", steps, "time", state.time, "step",
        state.step, "since", state.since, "confidence", state.confidence, "progress",
        state.progress, "step_progress", state.step_progress, "cycle", state.begun, "cycles",
        state.cycles, "deviations", state.deviations, "lost", station->lost, "has_picture",
        station->picture.rgb != NULL, "events", station->events);
    char *text = json_dumps(all, JSON_DIGITS);
    return text ? (Reply){200, "application/json",
                          g_bytes_new_with_free_func(text, strlen(text), free, text)}
                : reply_text(500, "Out of memory.");
}

Reply station_respond(const Request *request, void *station) {
    Station *own = station;
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&own->lock);
    if (g_str_equal(request->route, "state"))
        return state_reply(own);
    GBytes *jpeg = g_str_equal(request->route, "picture") && own->picture.rgb
                       ? picture_to_jpeg(own->picture, NULL)
                       : NULL;
    return jpeg ? (Reply){200, "image/jpeg", jpeg}
                : page_file(*request->route ? request->route : "station.html");
}
