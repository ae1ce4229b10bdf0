#include "api/watching.h"
#include "editor/station.h"
#include "features/store.h"
#include "media/feed.h"

static const Setting watch_settings[] = {
    {"follow", SETTING_FLAG, NULL, NULL, "Wait for a file to grow, or for a camera to answer"},
    {"page", SETTING_FLAG, NULL, NULL, "Serve a live page, for a screen at the station"},
    {"port", SETTING_INT, NULL, "N", "The page's port on this machine; any free one if not given",
     0, 65535},
    {0},
};

static void list_settings(GPtrArray *tables) {
    add_settings(tables, watch_settings);
    add_settings(tables, tracker_settings);
    add_settings(tables, input_settings);
}

typedef struct {
    const char *source;
    StwWatcher watcher;
    Station *station; /* or NULL */
} Audience;

static Picture latest_picture(const StwTracker *live) {
    for (int s = 0; s < live->handle->count; s++)
        if (live->streams[s].sampler)
            return live_sampler_picture(live->streams[s].sampler);
    return (Picture){0};
}

static void tell(Watching *watching) {
    const Audience *audience = watching->data;
    if (audience->station)
        station_update(audience->station, watching->live->tracker, latest_picture(watching->live));
    StwState state = live_state(watching->live);
    if (audience->watcher)
        audience->watcher(watching->call->user, &state);
    live_forget_events(watching->live);
}

/* Being cancelled is how a live source ends. */
static bool watch(Watching *watching, GError **error) {
    g_autoptr(GError) why = NULL;
    bool done = watching_run(watching, &why) ||
                (watching->live && g_error_matches(why, STEPWISE_ERROR, ERROR_CANCELLED));
    g_autoptr(StwTracker) live = watching->live;
    if (!done) {
        g_propagate_error(error, g_steal_pointer(&why));
        return false;
    }
    tracker_end(live->tracker);
    tell(watching);
    TrackerState state = tracker_state(live->tracker);
    if (watching->dropped > 0)
        job_warn(watching->call->job, "%.1f s of %.1f s were dropped to keep up", watching->dropped,
                 live->time);
    watching->call->json =
        json_pack("{so si si so}", "time", json_rounded(state.time, 3), "cycles", state.cycles,
                  "deviations", state.deviations, "dropped", json_rounded(watching->dropped, 3));
    return true;
}

static bool serve_and_watch(Call *call, GError **error) {
    Audience *audience = call->data;
    if (!audience->source || !*audience->source)
        return fail(error, ERROR_USAGE,
                    "watch needs a source; name a file, -, a camera or an address");
    g_autoptr(StwProcedure) handle = handle_open(call, error);
    if (!handle || !handle_tracking(handle, call->job, error))
        return false;
    Watching watching = {call, handle, audience->source, .changed = tell, audience};
    if (!settings_flag(call->settings, "page"))
        return watch(&watching, error);
    g_autoptr(Station) station = audience->station = station_new(handle->procedure);
    Server *server =
        server_start(settings_int(call->settings, "port"), station_respond, station, error);
    if (!server)
        return false;
    g_autofree char *address = server_address_new(server);
    if (call->listening)
        call->listening(call->user, address);
    bool done = watch(&watching, error);
    server_stop(server);
    return done;
}

static bool run(Call *call, GError **error) {
    if (serve_and_watch(call, error))
        return true;
    g_autofree char *message = (*error)->message;
    (*error)->message = secrets_hidden_new(message);
    return false;
}

const Command watch_command = {"watch", NEEDS_PROCEDURE, list_settings, run};

StwStatus stw_watch(StwContext *context, const char *procedure, const char *source,
                    StwWatcher watcher, StwListening listening, void *user,
                    const StwOptions *options, StwResult **result) {
    return command_run(&watch_command,
                       (Call){.procedure = procedure,
                              .data = &(Audience){source, watcher},
                              .listening = listening,
                              .user = user},
                       context, options, result);
}
