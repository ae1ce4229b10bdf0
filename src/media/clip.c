#include "media/clip.h"

#include "media/mp4_writer.h"
#include "media/playback.h"

enum { PREVIEW_SIDE = 480, PROXY_SIDE = 960 };
static const double PREVIEW_FRAME_RATE = 15;

/* Times are written to the millisecond, so a frame that is shown for less at either end of the
 * stretch belongs to the neighbouring one. */
static const double SLIVER = 1e-3;

static bool copy_frames(Playback *playback, Picture picture, double from, double to,
                        double shortest, Mp4Writer *writer, GError **error) {
    for (double time = from; time == from || time + SLIVER < to;) {
        if (!job_progress(playback->job, NULL, 0, 0, error) ||
            !playback_show(playback, time + SLIVER, picture, error))
            return false;
        VideoFrame frame = video_frame(playback->video);
        double next = frame.last ? to : fmin(fmax(frame.end, time + shortest), to);
        next = fmax(next, time + SLIVER);
        if (!mp4_writer_add(writer, picture, time - from, next - from, error))
            return false;
        time = next;
    }
    return mp4_writer_finish(writer, error);
}

bool clip_write(const Recording *recording, double from, double to, ClipQuality quality,
                const char *path, Job *job, GError **error) {
    g_auto(Playback) playback = {0};
    if (!playback_open(&playback, recording, job, error))
        return false;
    bool preview = quality == CLIP_PREVIEW;
    VideoInfo info = video_info(playback.video);
    g_auto(Picture) picture = {0};
    int side = preview                 ? PREVIEW_SIDE
               : quality == CLIP_PROXY ? PROXY_SIDE
                                       : MAX(info.width, info.height);
    if (!video_picture_alloc(playback.video, side, side, &picture, error))
        return false;
    double frame_rate = fmin(recording->frame_rate, preview ? PREVIEW_FRAME_RATE : INFINITY);
    Mp4Options options = {picture.width, picture.height, frame_rate,
                          preview ? MP4_SMALL : MP4_GOOD};
    g_autoptr(Mp4Writer) writer = mp4_writer_new(path, options, error);
    double shortest = preview ? 1 / PREVIEW_FRAME_RATE : 0;
    return writer && copy_frames(&playback, picture, from, to, shortest, writer, error);
}
