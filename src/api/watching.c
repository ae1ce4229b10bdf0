#include "api/watching.h"

#include "api/loading.h"
#include "features/found.h"
#include "features/row_feed.h"
#include "media/feed.h"

/* Seconds behind a live source from which samples are dropped, and all frames but keyframes. */
static const double DROPPING_LAG = 1, HURRYING_LAG = 3;
/* Seconds between tries to get a lost source back. */
static const double RETRY = 1;

static double now(void) {
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

static bool begin(Watching *watching, double start, GError **error) {
    watching->live = live_new(watching->handle, watching->call, start, error);
    if (watching->live)
        watching->changed(watching);
    return watching->live != NULL;
}

static bool arrive(Watching *watching, Arrival arrival, double until, GError **error) {
    int64_t before = watching->live->rows;
    if (!live_arrive(watching->live, &arrival, 1, until, watching->call->job, error))
        return false;
    if (watching->live->rows > before)
        watching->changed(watching);
    return true;
}

/* A table, a list or a data set, as every other command reads it. */
static bool watch_recording(Watching *watching, GError **error) {
    g_auto(Reader) reader = {watching->handle->procedure};
    g_autoptr(GPtrArray) found = reader_recordings(
        &reader, watching->call, (const char *[]){watching->source, NULL}, false, error);
    reader.procedure = NULL;
    if (!found)
        return false;
    if (found->len != 1)
        return fail(error, ERROR_USAGE, "%s holds %u recordings; name one of them",
                    watching->source, found->len);
    const Recording *recording = recordings_at(found, 0);
    if (!begin(watching, recording->start, error))
        return false;
    for (int row = 0; row < recording->features.rows; row++) {
        if (!job_progress(watching->call->job, NULL, 0, 0, error))
            return false;
        tracker_push(watching->live->tracker, matrix_row(recording->features, row));
        watching->changed(watching);
    }
    return true;
}

static bool watch_rows(Watching *watching, int stream, bool follow, GError **error) {
    const Settings *settings = watching->call->settings;
    const Recipe *recipe = &watching->handle->streams[stream].recipe;
    double rate = settings_given(settings, "rate") ? settings_real(settings, "rate")
                                                   : recipe_table_rate(recipe);
    g_auto(RowFeed) feed = {0};
    if (!row_feed_open(&feed, watching->source, follow, recipe, watching->call->job, error) ||
        !begin(watching, 0, error))
        return false;
    bool ended = false;
    double time = 0, period = 1 / rate; /* the latest row's, and how long one is taken to last */
    for (int64_t rows = 1; row_feed_next(&feed, &ended, error); rows++) {
        if (ended)
            return rows > 1 || fail(error, ERROR_INPUT, "%s has no rows; check what is piped in",
                                    feed.inflow.name);
        bool timed = !isnan(feed.seconds) && !settings_given(settings, "rate");
        period = timed && feed.seconds > 0 ? fmin(feed.seconds, 1 / rate) : period;
        time += rows == 1 ? 0 : timed ? feed.seconds : period;
        if (!arrive(watching, (Arrival){stream, feed.row, recipe->columns},
                    fmax(time + period, watching->live->time), error))
            return false;
    }
    return false;
}

static VideoOptions video_options(const Watching *watching, int stream) {
    const Recipe *recipe = &watching->handle->streams[stream].recipe;
    return (VideoOptions){recipe->crop, recipe->picture_rate, watching->call->job,
                          .always_bt601 = recipe->format_1};
}

static bool draw_video(Picture picture, void *video, GError **error) {
    return video_picture(video, picture, error);
}

static bool watch_video(Watching *watching, int stream, GError **error) {
    g_autoptr(Video) video = video_open(watching->source, video_options(watching, stream), error);
    if (!video || !begin(watching, 0, error))
        return false;
    Arrival arrival = {stream, .draw = draw_video, video, video_info(video).frame_rate};
    for (VideoFrame frame = {0}; !frame.last;) {
        double wanted = fmax(live_wanted(watching->live, stream), frame.end);
        if (!video_advance(video, wanted, error))
            return false;
        frame = video_frame(video);
        /* Only the frames that matter are decoded, so the time up to this one passes without any.
         */
        if (!arrive(watching, (Arrival){stream, .frame_rate = arrival.frame_rate},
                    fmax(fmin(frame.time, wanted), watching->live->time), error) ||
            !arrive(watching, arrival, frame.end, error))
            return false;
    }
    if (video_damaged(video))
        job_warn(watching->call->job, "some frames of %s did not decode", watching->source);
    return true;
}

static bool draw_feed(Picture picture, void *feed, GError **error) {
    return feed_picture(feed, picture, error);
}

static void note_dropping(Watching *watching, double seconds) {
    if (watching->dropped == 0)
        job_warn(watching->call->job,
                 "the source comes faster than it can be read, so frames are dropped; give it a "
                 "smaller picture, or learn with a lower --fps");
    watching->dropped += seconds;
}

/* The lag is the time spent working less the footage that it covered. Waiting only uses up a lead.
 */
static bool watch_connection(Watching *watching, Feed *feed, int stream, GError **error) {
    double start = watching->live->time, last = now(), waited = feed_waited(feed);
    watching->lag = 0;
    for (VideoFrame frame = {0}; !frame.last;) {
        if (!feed_next(feed, watching->lag > HURRYING_LAG, &frame, error))
            return false;
        bool behind = watching->lag > DROPPING_LAG;
        Arrival arrival = {stream, .draw = behind ? NULL : draw_feed, feed, feed_frame_rate(feed)};
        if (behind)
            note_dropping(watching, frame.end - frame.time);
        if (!arrive(watching, arrival, start + frame.end, error))
            return false;
        double time = now(), wait = feed_waited(feed) - waited;
        double lag = watching->lag + (time - last - wait) - (frame.end - frame.time);
        watching->lag = !feed_is_live(feed) ? 0 : lag < 0 ? fmin(lag + wait, 0) : lag;
        last = time;
        waited += wait;
    }
    return true;
}

static bool pause_before_retry(Job *job, GError **error) {
    for (double until = now() + RETRY; now() < until; g_usleep(G_USEC_PER_SEC / 20))
        if (!job_progress(job, NULL, 0, 0, error))
            return false;
    return true;
}

/* A camera or an address that has once been read, or with `follow` any, is tried for ever. */
static bool watch_feed(Watching *watching, int stream, bool follow, GError **error) {
    Job *job = watching->call->job;
    if (!begin(watching, 0, error) || !handle_backbone(watching->handle, stream, job, error))
        return false;
    StwTracker *live = watching->live;
    if (feed_kind(watching->source) >= FEED_CAMERA)
        tracker_interrupt(live->tracker, NULL);
    for (bool lost = false;;) {
        g_autoptr(GError) why = NULL;
        double before = live->time;
        g_autoptr(Feed) feed =
            feed_open(watching->source, follow, video_options(watching, stream), &why);
        if (feed && watch_connection(watching, feed, stream, &why))
            return true;
        if (!g_error_matches(why, STEPWISE_ERROR, ERROR_NETWORK) || (live->time == 0 && !follow)) {
            g_propagate_error(error, g_steal_pointer(&why));
            return false;
        }
        if (!lost || live->time > before) {
            tracker_interrupt(live->tracker, why->message);
            watching->changed(watching);
        }
        lost = true;
        g_clear_pointer(&feed, feed_free);
        if (!pause_before_retry(job, error))
            return false;
    }
}

bool watching_run(Watching *watching, GError **error) {
    const char *source = watching->source;
    bool follow = settings_flag(watching->call->settings, "follow");
    FeedKind kind = feed_kind(source);
    bool table = kind == FEED_FILE && found_kind(source) == RECORDING_TABLE;
    bool video = kind == FEED_FILE && found_kind(source) == RECORDING_VIDEO &&
                 g_file_test(source, G_FILE_TEST_IS_REGULAR);
    if (kind == FEED_FILE && !follow && !video)
        return watch_recording(watching, error);
    const Settings *settings = watching->call->settings;
    const char *name =
        settings_text(settings, settings_given(settings, "streams") ? "streams" : "camera");
    int stream = handle_find_stream(watching->handle, name, !table, error);
    if (stream < 0)
        return false;
    if (watching->handle->count > 1)
        job_warn(watching->call->job,
                 "only the stream '%s' is seen, so steps may be called missing, and progress may "
                 "lag; learn a procedure from it alone, with --streams",
                 watching->handle->streams[stream].name);
    bool has_backbone = watching->handle->streams[stream].recipe.backbone != NULL;
    if (table || (kind == FEED_PIPE && !has_backbone))
        return watch_rows(watching, stream, follow, error);
    if (!has_backbone)
        return fail(error, ERROR_INPUT,
                    "%s was learned from feature tables, so it cannot read %s; give a table",
                    watching->handle->procedure->folder, source);
    return video && !follow ? watch_video(watching, stream, error)
                            : watch_feed(watching, stream, follow, error);
}
