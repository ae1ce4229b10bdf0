#include "media/container.h"

#include "base/limits.h"

#include <libavutil/avstring.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

/* In a broadcast-style stream, a longer jump of the clock is a join and no pause. Pauses of over
 * LONG_PAUSE were closed up before the cache knew of them, so they are part of its key. */
static const double LONGEST_PAUSE = 3600, LONG_PAUSE = 10;
/* Whole files may end this long before their header says. */
static const double DURATION_SLACK = 0.5;
static const double UNKNOWN_FRAME_RATE = 25;

static bool open_file(Container *container, GError **error) {
    const char *path = container->path;
    struct stat status;
    if (stat(path, &status) != 0)
        return fail(error, ERROR_IO, "%s: %s; check the path", path, g_strerror(errno));
    if (!S_ISREG(status.st_mode) || status.st_size == 0)
        return fail(error, ERROR_INPUT, "%s is %s; give a video or a picture", path,
                    S_ISREG(status.st_mode) ? "empty" : "not a regular file");
    /* The prefix keeps a name with a colon from being read as an address. */
    g_autofree char *address = g_strconcat("file:", path, NULL);
    int result = avio_open(&container->file, address, AVIO_FLAG_READ);
    return result >= 0 || fail(error, ERROR_IO, "%s: %s; check the file", path, av_err2str(result));
}

/* Streams are found by decoding a little of each, so the limit on pixels applies here too. */
static int find_streams(AVFormatContext *format) {
    unsigned count = format->nb_streams;
    g_autofree AVDictionary **options = g_new0(AVDictionary *, count + 1);
    for (unsigned i = 0; i < count; i++)
        av_dict_set_int(&options[i], "max_pixels", LIMIT_PIXELS, 0);
    int result = avformat_find_stream_info(format, options);
    for (unsigned i = 0; i < count; i++)
        av_dict_free(&options[i]);
    return result;
}

/* Before FFmpeg 7, such a file does not open at all. */
static bool has_tiles(const AVFormatContext *format G_GNUC_UNUSED) {
#if LIBAVFORMAT_VERSION_MAJOR >= 61
    for (unsigned i = 0; i < format->nb_stream_groups; i++)
        if (format->stream_groups[i]->type == AV_STREAM_GROUP_PARAMS_TILE_GRID)
            return true;
#endif
    return false;
}

static bool open_format(Container *container, GError **error) {
    container->format = avformat_alloc_context();
    if (!container->format)
        return ffmpeg_check(AVERROR(ENOMEM), "open a video", error);
    /* The file is open already, and with no protocol allowed a playlist can open no other. */
    container->format->pb = container->file;
    container->format->protocol_whitelist = av_strdup("none");
    /* FFmpeg sees only the extension, since it reads %d and * in a name as a pattern. */
    const char *extension = strrchr(container->path, '.');
    g_autofree char *hint = g_strconcat("input", extension ? extension : "", NULL);
    int result = avformat_open_input(&container->format, hint, NULL, NULL);
    if (result >= 0)
        result = find_streams(container->format);
    if (av_match_ext(container->path, "heic,heif,avif") &&
        (result < 0 || has_tiles(container->format)))
        return fail(error, ERROR_INPUT,
                    "%s is stored in tiles, as phones do, or in another way that this FFmpeg does "
                    "not join into one picture; convert it to JPEG",
                    container->path);
    return result >= 0 ||
           fail(error, ERROR_INPUT,
                "%s is not a video or a picture that FFmpeg can read (%s); if it is a playlist, "
                "give its videos, and if it was cut short, copy it again",
                container->path, av_err2str(result));
}

static bool choose_stream(Container *container, GError **error) {
    AVFormatContext *format = container->format;
    int best = av_find_best_stream(format, AVMEDIA_TYPE_VIDEO, -1, -1, NULL, 0);
    if (best >= 0 && ffmpeg_is_video(format->streams[best]))
        container->stream = format->streams[best];
    for (unsigned i = 0; i < format->nb_streams && !container->stream; i++)
        if (ffmpeg_is_video(format->streams[i]))
            container->stream = format->streams[i];
    if (!container->stream)
        return fail(error, ERROR_INPUT, "%s holds no video; give a video or a picture",
                    container->path);
    const AVCodecParameters *coded = container->stream->codecpar;
    if ((int64_t)coded->width * coded->height > LIMIT_PIXELS)
        return fail(error, ERROR_LIMIT, "%s is %dx%d, over the limit of %d pixels; scale it down",
                    container->path, coded->width, coded->height, LIMIT_PIXELS);
    AVRational rate = av_guess_frame_rate(format, container->stream, NULL);
    container->frame_period =
        1 / (rate.num > 0 && rate.den > 0 ? av_q2d(rate) : UNKNOWN_FRAME_RATE);
    return true;
}

int container_other_videos(const Container *container) {
    int others = 0;
    for (unsigned i = 0; i < container->format->nb_streams; i++) {
        const AVStream *stream = container->format->streams[i];
        others += stream != container->stream && ffmpeg_is_video(stream) &&
                  stream->nb_frames != 1 && stream->codecpar->width > 0 &&
                  !(stream->disposition & AV_DISPOSITION_TIMED_THUMBNAILS);
    }
    return others;
}

Container *container_open(const char *path, GError **error) {
    ffmpeg_quiet();
    g_autoptr(Container) container = g_new0(Container, 1);
    container->path = g_strdup(path);
    container->clock = AV_NOPTS_VALUE;
    bool opened = open_file(container, error) && open_format(container, error) &&
                  choose_stream(container, error);
    return opened ? g_steal_pointer(&container) : NULL;
}

void container_free(Container *container) {
    if (!container)
        return;
    avformat_close_input(&container->format);
    avio_closep(&container->file);
    g_free(container->path);
    g_free(container);
}

static double start_of(const Container *container) {
    int64_t start = container->format->start_time;
    return start == AV_NOPTS_VALUE ? 0 : (double)start / AV_TIME_BASE;
}

static double stream_seconds(const Container *container, const AVStream *stream,
                             int64_t timestamp) {
    if (timestamp == AV_NOPTS_VALUE)
        return NAN;
    return (double)timestamp * av_q2d(stream->time_base) - start_of(container);
}

double container_seconds(const Container *container, int64_t timestamp) {
    return stream_seconds(container, container->stream, timestamp);
}

/* Camcorder files are often joined end to end, and the clock then starts again in the middle. */
static void keep_clock_running(Container *container, AVPacket *packet) {
    if (!(container->format->iformat->flags & AVFMT_TS_DISCONT))
        return;
    if (packet->dts != AV_NOPTS_VALUE) {
        int64_t dts = av_sat_add64(packet->dts, container->clock_shift);
        int64_t jump = container->clock == AV_NOPTS_VALUE ? 0 : av_sat_sub64(dts, container->clock);
        double seconds = (double)jump * av_q2d(container->stream->time_base);
        if (seconds < -2 * container->frame_period || seconds > LONGEST_PAUSE)
            container->clock_shift = av_sat_sub64(container->clock_shift, jump);
        else
            container->paused |= seconds > LONG_PAUSE;
        packet->dts = av_sat_add64(packet->dts, container->clock_shift);
        container->clock = av_sat_add64(packet->dts, packet->duration);
    }
    if (packet->pts != AV_NOPTS_VALUE)
        packet->pts = av_sat_add64(packet->pts, container->clock_shift);
    /* With reordered frames, the times of showing jump a few packets before those of decoding. */
    if (packet->pts != AV_NOPTS_VALUE && packet->dts != AV_NOPTS_VALUE &&
        (double)av_sat_sub64(packet->pts, packet->dts) * av_q2d(container->stream->time_base) >
            LONGEST_PAUSE)
        packet->pts = packet->dts;
}

static void note_times(Container *container, const AVPacket *packet) {
    const AVStream *stream = container->format->streams[packet->stream_index];
    double time = stream_seconds(container, stream,
                                 packet->pts != AV_NOPTS_VALUE ? packet->pts : packet->dts);
    double duration = (double)packet->duration * av_q2d(stream->time_base);
    if (stream == container->stream && !(packet->flags & AV_PKT_FLAG_DISCARD)) {
        duration = duration > 0 ? duration : container->frame_period;
        /* Where packets do not say when they are shown, that is as late as the decoder holds them.
         */
        container->lacks_times |= packet->pts == AV_NOPTS_VALUE;
        if (container->lacks_times)
            time = fmax(time, container_seconds(container, packet->dts) +
                                  stream->codecpar->video_delay * duration);
        time = isnan(time) ? container->last_time + container->last_duration : time;
        if (time >= container->last_time) {
            container->last_time = time;
            container->last_duration = duration;
        }
    }
    container->reach = fmax(container->reach, time + duration);
}

bool container_read(Container *container, AVPacket *packet) {
    for (;;) {
        av_packet_unref(packet);
        int result = av_read_frame(container->format, packet);
        if (result < 0) {
            container->broken |= result != AVERROR_EOF;
            return false;
        }
        bool ours = packet->stream_index == container->stream->index;
        if (ours)
            keep_clock_running(container, packet);
        note_times(container, packet);
        /* Anywhere but at the end, a spoiled packet is the decoder's matter. */
        container->broken |= packet->flags & AV_PKT_FLAG_CORRUPT && avio_feof(container->file);
        if (ours && packet->size > 0)
            return true;
    }
}

bool container_check(const Container *container, GError **error) {
    int failure = container->file->error;
    return failure >= 0 || failure == AVERROR_EOF ||
           fail(error, ERROR_IO, "%s: %s; check the disk", container->path, av_err2str(failure));
}

bool container_is_seekable(const Container *container) {
    return !(container->format->iformat->flags & (AVFMT_TS_DISCONT | AVFMT_NOTIMESTAMPS));
}

bool container_seek(Container *container, double time) {
    double ticks = (time + start_of(container)) / av_q2d(container->stream->time_base);
    return fabs(ticks) < (double)INT64_MAX &&
           av_seek_frame(container->format, container->stream->index, (int64_t)ticks,
                         AVSEEK_FLAG_BACKWARD) >= 0;
}

bool container_times_packets(const Container *container) {
    enum AVFieldOrder fields = container->stream->codecpar->field_order;
    /* A demuxer's name is a list too: "mov,mp4,m4a". */
    return av_match_list(container->format->iformat->name, "mp4,matroska,mpegts,flv", ',') &&
           (fields == AV_FIELD_PROGRESSIVE || fields == AV_FIELD_UNKNOWN);
}

bool container_is_truncated(const Container *container) {
    const AVFormatContext *format = container->format;
    if (container->broken)
        return true;
    if (format->duration == AV_NOPTS_VALUE ||
        format->duration_estimation_method != AVFMT_DURATION_FROM_STREAM)
        return false;
    /* Some headers count their duration from the start, and others from zero. */
    double reach = container->reach + fmax(0, start_of(container));
    return reach + DURATION_SLACK < (double)format->duration / AV_TIME_BASE;
}
