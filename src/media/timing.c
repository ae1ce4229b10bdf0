/* When a video's frames are shown, found from its packets wherever they tell. */
#include "media/video.h"

#include "base/limits.h"
#include "math/quantile.h"
#include "media/chapters.h"
#include "media/container.h"
#include "media/listing.h"
#include "media/tiff.h"

#include <math.h>

/* A day at 240 frames a second. */
enum { MOST_FRAMES = 1 << 25 };

/* Adds a time for each packet that is shown: NAN when it has none. */
static bool read_packet_times(Container *container, Job *job, GArray *times, GError **error) {
    g_autoptr(AVPacket) packet = av_packet_alloc();
    if (!packet)
        return ffmpeg_check(AVERROR(ENOMEM), "read a video", error);
    while (container_read(container, packet)) {
        if (job && !job_progress(job, NULL, 0, 0, error))
            return false;
        if (times->len == MOST_FRAMES || container->last_time > LIMIT_SECONDS)
            return fail(error, ERROR_LIMIT, "%s is over the limit of %d frames or %d s; split it",
                        container->path, MOST_FRAMES, LIMIT_SECONDS);
        double time = container_seconds(container, packet->pts);
        if (!(packet->flags & AV_PKT_FLAG_DISCARD))
            g_array_append_val(times, time);
    }
    return container_check(container, error);
}

/* Sorts the times, and is true, when they are those of the frames. */
static bool sort_if_exact(const Container *container, GArray *times) {
    for (guint i = 0; i < times->len; i++)
        if (isnan(g_array_index(times, double, i)))
            return false;
    sort_doubles((double *)times->data, (int)times->len);
    return container_times_packets(container);
}

/* Leaves `times` empty when only decoding can tell them. */
static bool scan_file(const char *path, Job *job, GArray *times, VideoExtent *extent,
                      GError **error) {
    g_autoptr(Container) container = container_open(path, error);
    if (!container || !read_packet_times(container, job, times, error))
        return false;
    if (!sort_if_exact(container, times))
        g_array_set_size(times, 0);
    double span = times->len > 0 ? container->last_time - g_array_index(times, double, 0) : 0;
    double period = span > 0 ? span / (times->len - 1) : container->frame_period;
    /* The header's rate is exact where it is right; timestamps are rounded to the file's ticks. */
    double tick = av_q2d(container->stream->time_base);
    if (fabs(period - container->frame_period) * (times->len - 1.0) <= tick)
        period = container->frame_period;
    *extent = (VideoExtent){
        .end = container->last_time + container->last_duration,
        .frame_rate = 1 / period,
        .truncated = container_is_truncated(container),
        .paused = container->paused,
        .others = container_other_videos(container),
    };
    return true;
}

static bool scan_chapters(const char *path, VideoOptions options, GArray *times,
                          VideoExtent *extent, GError **error) {
    bool exact = true;
    for (int i = 0; i < chapter_count(options.chapters); i++) {
        g_autofree char *own = chapter_path_new(path, options.chapters, i);
        g_autoptr(GArray) part = g_array_new(false, false, sizeof(double));
        if (!scan_file(own, options.job, part, extent, error))
            return false;
        double start = chapter_start(options.chapters, i);
        for (guint j = 0; j < part->len; j++)
            g_array_index(part, double, j) += start;
        g_array_append_vals(times, part->data, part->len);
        extent->end += start;
        exact &= part->len > 0;
    }
    g_array_set_size(times, exact ? times->len : 0);
    return true;
}

static bool scan(const char *path, VideoOptions options, GArray *times, VideoExtent *extent,
                 GError **error) {
    if (!path_holds_pictures(path))
        return scan_chapters(path, options, times, extent, error);
    bool folder = g_file_test(path, G_FILE_TEST_IS_DIR);
    g_autoptr(GPtrArray) pictures = folder ? listing_pictures_new(path, error) : NULL;
    if (folder && !pictures)
        return false;
    guint count = folder ? pictures->len : (guint)tiff_page_count(path);
    double rate = video_picture_rate(options);
    g_array_set_size(times, count);
    for (guint i = 0; i < count; i++)
        g_array_index(times, double, i) = i / rate;
    *extent = (VideoExtent){.end = count / rate, .frame_rate = rate};
    return true;
}

bool video_extent(const char *path, VideoOptions options, VideoExtent *extent, GError **error) {
    g_autoptr(GArray) times = g_array_new(false, false, sizeof(double));
    return scan(path, options, times, extent, error);
}

static bool decode_times(const char *path, VideoOptions options, double start, double end,
                         GArray *times, GError **error) {
    g_autoptr(Video) video = video_open(path, options, error);
    if (!video || !video_advance(video, start, error))
        return false;
    for (;;) {
        VideoFrame frame = video_frame(video);
        g_array_append_val(times, frame.time);
        if (frame.last || frame.end >= fmin(end, LIMIT_SECONDS))
            return true;
        if (!video_advance(video, frame.end, error))
            return false;
    }
}

GArray *video_frame_times(const char *path, VideoOptions options, double start, double end,
                          GError **error) {
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(double));
    VideoExtent extent;
    double offset = options.offset;
    options.offset = 0;
    if (!scan(path, options, all, &extent, error) ||
        (all->len == 0 && !decode_times(path, options, start - offset, end - offset, all, error)))
        return NULL;
    GArray *times = g_array_new(false, false, sizeof(double));
    for (guint i = 0; i < all->len; i++) {
        double time = fmax(0, g_array_index(all, double, i)) + offset;
        if (time >= start - VIDEO_TIME_ERROR && time < end - VIDEO_TIME_ERROR)
            g_array_append_vals(times, &(double){fmax(0, time)}, 1);
    }
    return times;
}
