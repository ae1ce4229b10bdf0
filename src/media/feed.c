#include "media/feed.h"

#include "base/limits.h"
#include "media/inflow.h"
#include "media/upright.h"

#include <sys/stat.h>
#include <unistd.h>

#ifdef STEPWISE_HAVE_DEVICES
#include <libavdevice/avdevice.h>
#endif

/* Seconds without a byte after which a camera or an address is lost. */
static const double SILENCE = 8;
/* A longer jump of the clock is closed up; in a file, as container.c does. */
static const double LONGEST_LIVE_PAUSE = 10, LONGEST_PAUSE = 3600;
static const double UNKNOWN_FRAME_RATE = 25;
enum { BUFFER_BYTES = 1 << 15, PROBE_MICROSECONDS = 500000 };

struct Feed {
    char *name; /* without secrets */
    FeedKind kind;
    VideoOptions options;
    Inflow inflow;
    AVIOContext *bytes;
    AVFormatContext *format;
    AVStream *stream;
    AVCodecContext *codec;
    AVPacket *packet;
    AVFrame *frame, *next;
    Upright upright;
    double period, waited;
    gint64 deadline;
    double next_time, shift; /* what the clock's times are moved by */
    bool started, has_next, draining, needs_key;
};

FeedKind feed_kind(const char *source) {
    struct stat status;
    if (g_str_equal(source, "-"))
        return FEED_PIPE;
    if (stat(source, &status) == 0)
        return S_ISCHR(status.st_mode) && !g_str_equal(source, "/dev/stdin") ? FEED_CAMERA
               : S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)          ? FEED_FILE
                                                                             : FEED_PIPE;
    return strstr(source, "://")                    ? FEED_ADDRESS
           : g_str_has_prefix(source, "/dev/video") ? FEED_CAMERA
                                                    : FEED_FILE;
}

static char *replaced_new(const char *text, const char *pattern) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    return g_regex_replace(regex, text, -1, 0, "\\1***", 0, NULL);
}

/* People do not escape their passwords, so one may hold any character. */
char *secrets_hidden_new(const char *text) {
    g_autofree char *without = replaced_new(text, "(:/+[^:/\\s]*:)(?:\\S*|.*?)(?=@)");
    return replaced_new(without, "((?:pass\\w*|pwd|token|secret|key|auth\\w*)=)[^&;\\s]*");
}

static int must_stop(void *data) {
    const Feed *feed = data;
    return feed->options.job->cancelled ||
           (feed->kind >= FEED_CAMERA && g_get_monotonic_time() > feed->deadline);
}

static void renew_deadline(Feed *feed) {
    feed->deadline = g_get_monotonic_time() + (gint64)(SILENCE * G_USEC_PER_SEC);
}

static int read_bytes(void *data, uint8_t *bytes, int size) {
    gssize count = inflow_read(&((Feed *)data)->inflow, bytes, (size_t)size);
    return count > 0 ? (int)count : count == 0 ? AVERROR_EOF : AVERROR(errno);
}

/* It has no size, so that nothing goes looking for its end. */
static int64_t seek_bytes(void *data, int64_t offset, int whence) {
    int64_t at = whence == SEEK_SET ? lseek(((Feed *)data)->inflow.file, offset, SEEK_SET) : -1;
    return at >= 0 ? at : AVERROR(ESPIPE);
}

static bool open_bytes(Feed *feed, const char *source, bool follow, GError **error) {
    if (!inflow_open(&feed->inflow, source, follow, feed->options.job, error))
        return false;
    uint8_t *buffer = av_malloc(BUFFER_BYTES);
    feed->bytes = buffer ? avio_alloc_context(buffer, BUFFER_BYTES, 0, feed, read_bytes, NULL,
                                              feed->inflow.regular ? seek_bytes : NULL)
                         : NULL;
    if (!feed->bytes) {
        av_free(buffer);
        return ffmpeg_check(AVERROR(ENOMEM), "open a video", error);
    }
    feed->bytes->seekable = 0;
    feed->format->pb = feed->bytes;
    return true;
}

static const AVInputFormat *camera_format(void) {
#ifdef STEPWISE_HAVE_DEVICES
    avdevice_register_all();
#endif
    return av_find_input_format("v4l2");
}

static bool refuse(const Feed *feed, int result, GError **error) {
    if (!job_progress(feed->options.job, NULL, 0, 0, error))
        return false;
    const char *why = result == AVERROR_EXIT ? "it does not answer" : av_err2str(result);
    if (feed->kind >= FEED_CAMERA)
        return fail(error, ERROR_NETWORK, "%s cannot be read (%s); check %s", feed->name, why,
                    feed->kind == FEED_CAMERA ? "that the camera is plugged in, and not in use"
                                              : "the address, its password and the camera");
    return fail(error, ERROR_INPUT,
                "%s is no video that can be read as it comes (%s); record it as .ts, .mkv or "
                "fragmented MP4",
                feed->name, why);
}

static bool open_format(Feed *feed, const char *source, bool follow, GError **error) {
    const AVInputFormat *kind = feed->kind == FEED_CAMERA ? camera_format() : NULL;
    if (feed->kind == FEED_CAMERA && !kind)
        return fail(error, ERROR_USAGE,
                    "this stepwise was built without libavdevice, so it reads no camera; install "
                    "libavdevice-dev and build it again, or pipe the camera in with ffmpeg");
    if (feed->kind < FEED_CAMERA && !open_bytes(feed, source, follow, error))
        return false;
    AVDictionary *options = NULL;
    /* Neither a playlist nor a server can make it open a file. */
    av_dict_set(&options, "protocol_whitelist",
                feed->kind == FEED_ADDRESS ? "rtp,udp,tcp,tls,http,https,rtmp,srt,crypto" : "none",
                0);
    av_dict_set(&options, "rtsp_flags", "prefer_tcp", 0);
    av_dict_set(&options, "allowed_media_types", "video", 0);
    feed->format->interrupt_callback = (AVIOInterruptCB){must_stop, feed};
    feed->format->max_analyze_duration = PROBE_MICROSECONDS;
    feed->format->flags |= feed->kind == FEED_CAMERA ? AVFMT_FLAG_NONBLOCK : 0;
    renew_deadline(feed);
    int result = avformat_open_input(&feed->format, feed->bytes ? "" : source, kind, &options);
    av_dict_free(&options);
    renew_deadline(feed);
    if (result >= 0 && feed->kind != FEED_CAMERA)
        result = avformat_find_stream_info(feed->format, NULL);
    for (unsigned i = 0; result >= 0 && i < feed->format->nb_streams && !feed->stream; i++)
        if (ffmpeg_is_video(feed->format->streams[i]))
            feed->stream = feed->format->streams[i];
    return feed->stream || refuse(feed, result < 0 ? result : AVERROR_STREAM_NOT_FOUND, error);
}

Feed *feed_open(const char *source, bool follow, VideoOptions options, GError **error) {
    ffmpeg_quiet();
    g_autoptr(Feed) feed = g_new0(Feed, 1);
    feed->name = secrets_hidden_new(g_str_equal(source, "-") ? "standard input" : source);
    feed->kind = feed_kind(source);
    feed->options = options;
    feed->needs_key = feed->kind == FEED_ADDRESS;
    if (!(feed->format = avformat_alloc_context()) || !(feed->packet = av_packet_alloc()) ||
        !(feed->frame = av_frame_alloc()) || !(feed->next = av_frame_alloc())) {
        ffmpeg_check(AVERROR(ENOMEM), "open a video", error);
        return NULL;
    }
    if (!open_format(feed, source, follow, error) ||
        !(feed->codec = ffmpeg_decoder_new(feed->stream, feed->name, error)))
        return NULL;
    AVRational rate = av_guess_frame_rate(feed->format, feed->stream, NULL);
    feed->period = 1 / (rate.num > 0 && rate.den > 0 && av_q2d(rate) <= 1000 ? av_q2d(rate)
                                                                             : UNKNOWN_FRAME_RATE);
    return g_steal_pointer(&feed);
}

void feed_free(Feed *feed) {
    if (!feed)
        return;
    upright_clear(&feed->upright);
    av_frame_free(&feed->frame);
    av_frame_free(&feed->next);
    av_packet_free(&feed->packet);
    avcodec_free_context(&feed->codec);
    avformat_close_input(&feed->format);
    if (feed->bytes)
        av_freep((void *)&feed->bytes->buffer);
    avio_context_free(&feed->bytes);
    inflow_clear(&feed->inflow);
    g_free(feed->name);
    g_free(feed);
}

bool feed_is_live(const Feed *feed) {
    if (feed->kind == FEED_ADDRESS)
        return feed->format->duration <= 0;
    return !feed->inflow.regular || feed->inflow.follow;
}

static int read_packet(Feed *feed) {
    gint64 began = g_get_monotonic_time();
    renew_deadline(feed);
    av_packet_unref(feed->packet);
    int result = 0;
    while ((result = av_read_frame(feed->format, feed->packet)) == AVERROR(EAGAIN) &&
           !must_stop(feed))
        g_usleep((gulong)(feed->period * G_USEC_PER_SEC / 4));
    feed->waited += (double)(g_get_monotonic_time() - began) / G_USEC_PER_SEC;
    /* An interrupted read may still give a packet that was waiting. */
    return result == AVERROR(EAGAIN) || must_stop(feed) ? AVERROR_EXIT : result;
}

/* A frame that does not decode is passed over. */
static bool send_packet(Feed *feed, GError **error) {
    int result = read_packet(feed);
    if (!job_progress(feed->options.job, NULL, 0, 0, error))
        return false;
    if (result < 0 && feed->kind >= FEED_CAMERA && (feed_is_live(feed) || result != AVERROR_EOF))
        return refuse(feed, result, error);
    feed->draining = result < 0;
    if (!feed->draining && feed->packet->stream_index != feed->stream->index)
        return true;
    feed->needs_key &= !feed->draining && !(feed->packet->flags & AV_PKT_FLAG_KEY);
    if (!feed->needs_key)
        avcodec_send_packet(feed->codec, feed->draining ? NULL : feed->packet);
    return true;
}

static bool decode_next(Feed *feed, GError **error) {
    while (!(feed->has_next = avcodec_receive_frame(feed->codec, feed->next) >= 0) &&
           !feed->draining)
        if (!send_packet(feed, error))
            return false;
    int64_t stamp = feed->next->best_effort_timestamp;
    double even = feed->started ? feed->next_time + feed->period : 0;
    if (!feed->has_next || stamp == AV_NOPTS_VALUE) {
        feed->next_time = even;
        return true;
    }
    double time = (double)stamp * av_q2d(feed->stream->time_base) + feed->shift;
    double longest = feed->kind >= FEED_CAMERA ? LONGEST_LIVE_PAUSE : LONGEST_PAUSE;
    if (!feed->started || time < feed->next_time - 1 || time > feed->next_time + longest) {
        feed->shift += even - time;
        time = even;
    }
    feed->next_time = fmax(time, feed->next_time);
    return true;
}

bool feed_next(Feed *feed, bool hurry, VideoFrame *frame, GError **error) {
    if (!feed->started && !decode_next(feed, error))
        return false;
    if (!feed->has_next)
        return refuse(feed, AVERROR_INVALIDDATA, error);
    feed->started = true;
    feed->needs_key |= hurry;
    av_frame_unref(feed->frame);
    av_frame_move_ref(feed->frame, feed->next);
    double time = feed->next_time;
    if (!decode_next(feed, error))
        return false;
    *frame = (VideoFrame){time, feed->next_time, !feed->has_next};
    return true;
}

bool feed_picture(Feed *feed, Picture picture, GError **error) {
    AVFrame *frame = feed->frame;
    Framing framing = framing_from_matrix(ffmpeg_display_matrix(feed->stream, frame));
    int across = ffmpeg_shown_width(feed->format, feed->stream, frame);
    int width = framing.transposed ? frame->height : across;
    int height = framing.transposed ? across : frame->height;
    framing.bt709 = ffmpeg_is_untagged_hd(frame) && !feed->options.always_bt601;
    return framing_crop(&framing, feed->options.crop, &width, &height, feed->name, error) &&
           upright_draw(&feed->upright, frame, framing, picture, error);
}

double feed_frame_rate(const Feed *feed) {
    return 1 / feed->period;
}

double feed_waited(const Feed *feed) {
    return feed->waited;
}
