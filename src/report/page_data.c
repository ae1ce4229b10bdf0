#include "report/page_data.h"

#include "base/files.h"
#include "media/playback.h"
#include "report/previews.h"

enum { TIME_DECIMALS = 3, CONFIDENCE_DECIMALS = 2 };

static json_t *time_to_json(double time) {
    return json_rounded(time, TIME_DECIMALS);
}

static json_t *jpeg_to_json(const Thumbnail *thumbnail) {
    if (!thumbnail)
        return json_null();
    size_t size = 0;
    const guchar *bytes = g_bytes_get_data(thumbnail->jpeg, &size);
    g_autofree char *text = g_base64_encode(bytes, size);
    return json_string(text);
}

/* A relative URL, or null when there is no such file. */
static json_t *link_to(const Page *page, const char *path) {
    if (!path || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return json_null();
    g_autofree char *folder = g_path_get_dirname(page->path);
    g_autofree char *relative = path_relative_new(path, folder);
    g_autofree char *url = g_uri_escape_string(relative, "/", false);
    return json_string(url);
}

/* The videos of its other cameras. */
static json_t *other_cameras_new(const Page *page, const Recording *recording) {
    json_t *cameras = json_array();
    for (int p = 1; recording->parts && p < (int)recording->parts->len; p++) {
        const Recording *part = recordings_at(recording->parts, p);
        if (part->kind == RECORDING_VIDEO && !part->chapters &&
            g_strcmp0(part->stream, recordings_at(recording->parts, 0)->stream) != 0)
            json_array_append_new(
                cameras, json_pack("{ss? so so so so}", "name", part->stream, "url",
                                   link_to(page, part->path), "offset", time_to_json(part->offset),
                                   "start", time_to_json(part->start + part->offset), "end",
                                   time_to_json(part->end + part->offset)));
    }
    return cameras;
}

static json_t *describe(const Page *page, const Recording *recording) {
    /* A browser plays one file, so chapters need their preview. */
    bool is_video = recording->kind == RECORDING_VIDEO && !recording->chapters;
    bool plays = recording_has_motion(recording);
    g_autofree char *preview =
        plays && page->procedure ? preview_path_new(page->procedure, recording) : NULL;
    return json_pack(
        "{ss ss? so so sb so so sb so so}", "name", recording->name, "task", recording->task,
        "start", time_to_json(recording->start), "end", time_to_json(recording->end), "plays",
        plays, "video", link_to(page, is_video ? recording->path : NULL), "preview",
        link_to(page, preview), "moved", plays && !g_file_test(recording->path, G_FILE_TEST_EXISTS),
        "offset", time_to_json(recording->offset), "cameras", other_cameras_new(page, recording));
}

const Thumbnail *thumbnail_within(const Recording *recording, double start, double end) {
    const Thumbnail *nearest = recording_thumbnail(recording, (start + end) / 2);
    return nearest && nearest->time >= start && nearest->time < end ? nearest : NULL;
}

typedef struct {
    json_t *frames;
    GHashTable *taken;
    size_t bytes_left;
} FrameChoice;

static void take_frame(FrameChoice *choice, const Thumbnail *thumbnail) {
    size_t size = thumbnail ? g_bytes_get_size(thumbnail->jpeg) : 0;
    if (!size || size > choice->bytes_left || !g_hash_table_add(choice->taken, (void *)thumbnail))
        return;
    choice->bytes_left -= size;
    json_array_append_new(choice->frames,
                          json_pack("{so so}", "time", time_to_json(thumbnail->time), "jpeg",
                                    jpeg_to_json(thumbnail)));
}

/* A frame for each segment first, and then others ever closer together, while the bytes last. */
static json_t *choose_frames(const Recording *recording, SegmentRun run, size_t bytes) {
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    FrameChoice choice = {json_array(), taken, bytes};
    for (int i = 0; i < run.count; i++)
        take_frame(&choice, thumbnail_within(recording, run.rows[i].start, run.rows[i].end));
    guint count = recording->thumbnails->len;
    for (guint stride = count; stride > 0; stride /= 2)
        for (guint i = stride / 2; i < count; i += stride)
            take_frame(&choice, &g_array_index(recording->thumbnails, Thumbnail, i));
    return choice.frames;
}

static json_t *segments_to_arrays(Page *page, SegmentRun run) {
    json_t *list = json_array();
    for (const Segment *row = run.rows; row < run.rows + run.count; row++)
        if (!segment_is_background(row))
            json_array_append_new(list,
                                  json_pack("[ooio]", time_to_json(row->start),
                                            time_to_json(row->end), page_step(page, row->step),
                                            json_rounded(row->confidence, CONFIDENCE_DECIMALS)));
    return list;
}

json_t *page_timeline(Page *page, const Recording *recording, SegmentRun run, size_t frame_bytes) {
    json_t *timeline = describe(page, recording);
    json_object_set_new(timeline, "segments", segments_to_arrays(page, run));
    json_object_set_new(timeline, "frames", choose_frames(recording, run, frame_bytes));
    return timeline;
}

json_t *page_timeline_of_rows(Page *page, const char *name, SegmentRun run) {
    return json_pack("{ss si so so s[]}", "name", name, "start", 0, "end",
                     time_to_json(segment_run_end(run)), "segments", segments_to_arrays(page, run),
                     "frames");
}

json_t *page_moment(const Page *page, Moment moment) {
    if (!moment.recording)
        return json_null();
    return json_pack("{so so so so}", "recording", describe(page, moment.recording), "time",
                     time_to_json(moment.time), "caption", json_text(moment.caption), "jpeg",
                     jpeg_to_json(recording_thumbnail(moment.recording, moment_time(moment))));
}

json_t *page_stretch(const Page *page, const Recording *recording, double start, double end) {
    return json_pack("{so so so so}", "recording", describe(page, recording), "start",
                     time_to_json(start), "end", time_to_json(end), "jpeg",
                     jpeg_to_json(recording_thumbnail(recording, (start + end) / 2)));
}

const Recording *page_recording(const Page *page, const char *name) {
    int index = name ? recordings_index(page->procedure->recordings, name) : -1;
    return index < 0 ? NULL : recordings_at(page->procedure->recordings, index);
}
