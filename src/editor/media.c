#include "editor/media.h"

#include "base/files.h"
#include "base/temporary.h"
#include "guide/guide.h"
#include "media/clip.h"
#include "media/container.h"
#include "report/previews.h"
#include "report/workbook.h"
#include "review/time_study.h"

#include <string.h>

enum { PICTURE_SIDE = 320, LONGEST_PROXY = 30 /* seconds */ };

#define OFFICE_TYPE "application/vnd.openxmlformats-officedocument."

/* Whether it can also play the codec, the page finds out by trying. */
static bool is_browsers_container(const char *path) {
    static const char *const extensions[] = {".mp4", ".m4v", ".mov", ".webm"};
    for (size_t i = 0; i < G_N_ELEMENTS(extensions); i++)
        if (path_has_extension(path, extensions[i]))
            return true;
    return false;
}

Playable playable_of(const Procedure *procedure, const Recording *recording) {
    if (recording->kind == RECORDING_TABLE)
        return (Playable){0};
    if (g_file_test(recording->path, G_FILE_TEST_EXISTS))
        return recording->kind == RECORDING_VIDEO && !recording->chapters &&
                       is_browsers_container(recording->path)
                   ? (Playable){"file", g_strdup(recording->path), recording->offset}
                   : (Playable){"proxy"};
    g_autofree char *preview = preview_path_new(procedure, recording);
    return g_file_test(preview, G_FILE_TEST_EXISTS)
               ? (Playable){"file", g_steal_pointer(&preview), recording->start}
               : (Playable){"moved"};
}

void playable_clear(Playable *playable) {
    g_free(playable->path);
}

static bool not_found(GError **error) {
    return fail(error, ERROR_USAGE, "the procedure has no such thing; reload the page");
}

static const Recording *recording_of(const Request *request, const GPtrArray *recordings) {
    const char *name = request_value(request, "recording");
    int index = name ? recordings_index(recordings, name) : -1;
    return index < 0 ? NULL : recordings_at(recordings, index);
}

static double number_of(const Request *request, const char *name) {
    const char *text = request_value(request, name);
    return text ? g_ascii_strtod(text, NULL) : NAN;
}

/* Browsers disagree with our times where a file's clock starts late, or where it was trimmed by
 * hiding its first frames. Refusing their first request is enough: the page then takes the proxy.
 */
static bool has_odd_start(const Request *request, const char *path) {
    static const double LATE = 0.005;
    if (request->range && !g_str_has_prefix(request->range, "bytes=0-"))
        return false;
    g_autoptr(Container) container = container_open(path, NULL);
    g_autoptr(AVPacket) first = av_packet_alloc();
    return container && first && container_read(container, first) &&
           (container_seconds(container, 0) < -LATE || first->flags & AV_PKT_FLAG_DISCARD);
}

bool serve_video(Editor *editor, const Request *request, Reply *reply, GError **error) {
    g_autoptr(Procedure) procedure = editor_copy(editor, error);
    if (!procedure)
        return false;
    const Recording *recording = recording_of(request, procedure->recordings);
    g_auto(Playable) video = recording ? playable_of(procedure, recording) : (Playable){0};
    if (!video.path || has_odd_start(request, video.path))
        return not_found(error);
    reply->type = path_has_extension(video.path, ".webm") ? "video/webm" : "video/mp4";
    reply->file = g_steal_pointer(&video.path);
    return true;
}

bool serve_proxy(Editor *editor, const Request *request, Reply *reply, GError **error) {
    g_autoptr(GPtrArray) recordings = editor_recordings(editor);
    const Recording *recording = recording_of(request, recordings);
    double start = number_of(request, "start"), end = number_of(request, "end");
    if (!recording || !(start >= 0 && start < recording->end) ||
        !(end > start && end - start <= LONGEST_PROXY))
        return not_found(error);
    g_auto(Temporary) file = {0};
    reply->type = "video/mp4";
    return temporary_make(&file, error) &&
           clip_write(recording, start, end, CLIP_PROXY, file.path, editor_job(editor), error) &&
           (reply->bytes = temporary_read(&file, error));
}

bool serve_thumbnail(Editor *editor, const Request *request, Reply *reply, GError **error) {
    g_autoptr(GPtrArray) recordings = editor_recordings(editor);
    const Recording *recording = recording_of(request, recordings);
    const Thumbnail *thumbnail =
        recording ? recording_thumbnail(recording, number_of(request, "time")) : NULL;
    if (!thumbnail)
        return not_found(error);
    *reply = (Reply){reply->status, "image/jpeg", g_bytes_ref(thumbnail->jpeg), .lasting = true};
    return true;
}

bool serve_picture(Editor *editor, const Request *request, Reply *reply, GError **error) {
    g_autoptr(Procedure) procedure = editor_copy(editor, error);
    g_autoptr(GPtrArray) examples = procedure ? typical_examples_new(procedure, error) : NULL;
    if (!examples)
        return false;
    const char *id = request_value(request, "step");
    int step = id ? task_graph_find_id(procedure->graph, g_ascii_strtoll(id, NULL, 10)) : -1;
    g_auto(Still) still = {0};
    if (step >= 0 && !still_of_step(&still, procedure, step, examples->pdata[step], PICTURE_SIDE,
                                    editor_job(editor), error))
        return false;
    reply->type = "image/jpeg";
    reply->bytes = g_steal_pointer(&still.jpeg);
    return reply->bytes || not_found(error);
}

bool serve_guide(Editor *editor, const Request *request, Reply *reply, GError **error) {
    bool is_html = path_has_extension(request->route, ".html");
    g_autoptr(Procedure) procedure = editor_copy(editor, error);
    g_autoptr(Guide) guide = procedure ? guide_new(procedure, (GuideOptions){.clips = is_html},
                                                   editor_job(editor), error)
                                       : NULL;
    if (!guide)
        return false;
    char *html = is_html ? guide_to_html(guide) : NULL;
    reply->type = is_html ? "text/html" : OFFICE_TYPE "wordprocessingml.document";
    reply->bytes = is_html ? g_bytes_new_take(html, strlen(html)) : guide_to_docx(guide, error);
    return reply->bytes != NULL;
}

bool serve_time_study(Editor *editor, const Request *request G_GNUC_UNUSED, Reply *reply,
                      GError **error) {
    g_autoptr(Procedure) procedure = editor_copy(editor, error);
    g_autoptr(json_t) study = procedure ? time_study_new(procedure->graph, procedure->recordings,
                                                         procedure->segments, error)
                                        : NULL;
    g_auto(Temporary) file = {0};
    reply->type = OFFICE_TYPE "spreadsheetml.sheet";
    return study && temporary_make(&file, error) && workbook_write(file.path, study, 0, error) &&
           (reply->bytes = temporary_read(&file, error));
}
