#include "media/decoder.h"

#include "base/limits.h"
#include "media/tiff.h"

#include <math.h>

/* Packets are read ahead of the decoder to see which it can do without. These bound the memory. */
enum { MOST_WAITING = 4096, MOST_WAITING_BYTES = 32 << 20 };

/* The first move seeks when it goes further than this, and aims this much short of its time. */
static const double SEEK_FROM = 4, SEEK_MARGIN = 1;
/* A packet that says only when it is decoded may be shown this many frames later. */
static const double REORDERED_FRAMES = 8;

struct Decoder {
    Job *job;
    Container *container;
    AVCodecContext *codec;
    AVFrame *frame, *next;
    double time, next_time;
    bool has_next;

    AVPacket *whole; /* a TIFF file, once a later page is shown */
    GQueue waiting;  /* of AVPacket */
    size_t waiting_bytes;
    double read_to;     /* all packets shown up to this time have been read */
    double wanted_from; /* no frame before this will be asked for */
    double key_time;    /* of the keyframe that the decoder last jumped to */

    bool moved, read_all, draining;
    bool needs_key; /* after a seek */
    bool jumped;    /* and no frame has come out since */
    bool careful;   /* a jump has failed in this file, so decode everything */
    bool damaged;
};

static void drop_waiting(Decoder *decoder) {
    g_queue_clear_full(&decoder->waiting, (GDestroyNotify)ffmpeg_packet_free);
    decoder->waiting_bytes = 0;
}

static void forget_earlier_packets(Decoder *decoder) {
    drop_waiting(decoder);
    avcodec_flush_buffers(decoder->codec);
    decoder->jumped = true;
}

/* The latest that the packet's frame can be shown; NAN when nothing is known. */
static double latest_time(const Container *container, const AVPacket *packet) {
    if (container_times_packets(container) && packet->pts != AV_NOPTS_VALUE)
        return container_seconds(container, packet->pts);
    return container_seconds(container, packet->dts) + REORDERED_FRAMES * container->frame_period;
}

/* Queues one more packet. A keyframe that is shown by `time` makes all before it needless. */
static bool read_packet(Decoder *decoder, double time, GError **error) {
    Container *container = decoder->container;
    g_autoptr(AVPacket) packet = av_packet_alloc();
    if (!packet)
        return ffmpeg_check(AVERROR(ENOMEM), "read a video", error);
    if (decoder->job && !job_progress(decoder->job, NULL, 0, 0, error))
        return false;
    decoder->read_all = !container_read(container, packet);
    if (decoder->read_all)
        return container_check(container, error);
    bool key = packet->flags & AV_PKT_FLAG_KEY;
    if (decoder->needs_key && !key)
        return true;
    double shown = latest_time(container, packet);
    if (decoder->needs_key || (key && shown <= time && decoder->waiting.length > 0)) {
        forget_earlier_packets(decoder);
        decoder->key_time = shown;
        decoder->needs_key = false;
    }
    if (shown <= time && !(packet->flags & AV_PKT_FLAG_DISCARD))
        decoder->wanted_from = fmax(decoder->wanted_from, shown);
    decoder->read_to = fmax(decoder->read_to, container_seconds(container, packet->dts));
    decoder->waiting_bytes += packet->size;
    g_queue_push_tail(&decoder->waiting, g_steal_pointer(&packet));
    return true;
}

static bool read_ahead(Decoder *decoder, double time, GError **error) {
    while (!decoder->read_all && decoder->read_to <= time &&
           decoder->waiting.length < MOST_WAITING && decoder->waiting_bytes < MOST_WAITING_BYTES)
        if (!read_packet(decoder, time, error))
            return false;
    return true;
}

/* In these codecs nothing depends on a frame that is marked as no reference. HEVC marks frames
 * that higher layers still use. */
static bool may_skip(const Decoder *decoder, const AVPacket *packet) {
    enum AVCodecID codec = decoder->codec->codec_id;
    return (codec == AV_CODEC_ID_H264 || codec == AV_CODEC_ID_MPEG2VIDEO) &&
           container_times_packets(decoder->container) &&
           container_seconds(decoder->container, packet->pts) < decoder->wanted_from;
}

static bool send_packet(Decoder *decoder, GError **error) {
    while (!decoder->read_all && decoder->waiting.length == 0)
        if (!read_packet(decoder, -INFINITY, error))
            return false;
    g_autoptr(AVPacket) packet = g_queue_pop_head(&decoder->waiting);
    decoder->draining = !packet;
    decoder->waiting_bytes -= packet ? packet->size : 0;
    decoder->codec->skip_frame =
        packet && may_skip(decoder, packet) ? AVDISCARD_NONREF : AVDISCARD_DEFAULT;
    int result = avcodec_send_packet(decoder->codec, packet);
    /* Frames shown just before a keyframe may lean on those that a jump has passed over. */
    if (result < 0 && packet &&
        !(container_seconds(decoder->container, packet->pts) < decoder->key_time))
        decoder->damaged = true;
    return result != AVERROR(ENOMEM) || ffmpeg_check(result, "decode a video", error);
}

static bool decode_next(Decoder *decoder, GError **error) {
    int result = 0;
    while ((result = avcodec_receive_frame(decoder->codec, decoder->next)) < 0 &&
           !decoder->draining) {
        decoder->damaged |= result != AVERROR(EAGAIN);
        if (!send_packet(decoder, error))
            return false;
    }
    decoder->has_next = result >= 0;
    if (!decoder->has_next)
        return true;
    const AVFrame *next = decoder->next;
    double time = container_seconds(decoder->container, next->best_effort_timestamp);
    if (isnan(time))
        time = decoder->time + decoder->container->frame_period;
    decoder->next_time = fmax(time, decoder->time);
    decoder->damaged |= next->decode_error_flags && time >= decoder->key_time;
    return true;
}

static bool step(Decoder *decoder, GError **error) {
    av_frame_unref(decoder->frame);
    av_frame_move_ref(decoder->frame, decoder->next);
    decoder->time = decoder->next_time;
    return decode_next(decoder, error);
}

static bool open_codec(Decoder *decoder, GError **error) {
    decoder->frame = av_frame_alloc();
    decoder->next = av_frame_alloc();
    if (!decoder->frame || !decoder->next)
        return ffmpeg_check(AVERROR(ENOMEM), "decode a video", error);
    decoder->codec =
        ffmpeg_decoder_new(decoder->container->stream, decoder->container->path, error);
    return decoder->codec != NULL;
}

static bool start(Decoder *decoder, const char *path, GError **error) {
    decoder->read_to = decoder->wanted_from = decoder->key_time = -INFINITY;
    decoder->container = container_open(path, error);
    if (!decoder->container || !open_codec(decoder, error))
        return false;
    decoder->time = -decoder->container->frame_period;
    if (!decode_next(decoder, error))
        return false;
    if (!decoder->has_next)
        return fail(error, ERROR_INPUT,
                    "%s has no frame that decodes: it is damaged, no video, or over the limit of "
                    "%d pixels; check that a player shows it",
                    path, LIMIT_PIXELS);
    return step(decoder, error);
}

static void stop(Decoder *decoder) {
    drop_waiting(decoder);
    av_packet_free(&decoder->whole);
    av_frame_free(&decoder->frame);
    av_frame_free(&decoder->next);
    avcodec_free_context(&decoder->codec);
    container_free(decoder->container);
    *decoder = (Decoder){.job = decoder->job};
}

Decoder *decoder_open(const char *path, Job *job, GError **error) {
    g_autoptr(Decoder) decoder = g_new0(Decoder, 1);
    decoder->job = job;
    return start(decoder, path, error) ? g_steal_pointer(&decoder) : NULL;
}

void decoder_free(Decoder *decoder) {
    if (decoder)
        stop(decoder);
    g_free(decoder);
}

static bool start_again_carefully(Decoder *decoder, GError **error) {
    g_autofree char *path = g_strdup(decoder->container->path);
    stop(decoder);
    decoder->careful = decoder->moved = true;
    return start(decoder, path, error);
}

/* Frames without timestamps are timed by counting them, so none can be passed over. */
static bool is_timed(const AVFrame *frame) {
    return frame->best_effort_timestamp != AV_NOPTS_VALUE;
}

static bool seek_if_far(Decoder *decoder, double time, GError **error) {
    if (decoder->moved || decoder->read_all || time < decoder->next_time + SEEK_FROM ||
        !is_timed(decoder->next) || !container_is_seekable(decoder->container))
        return true;
    if (!container_seek(decoder->container, time - SEEK_MARGIN))
        return start_again_carefully(decoder, error);
    forget_earlier_packets(decoder);
    decoder->needs_key = true;
    decoder->read_to = -INFINITY;
    return true;
}

/* Some files mark keyframes from which the picture only builds up slowly. */
static bool has_landed(const Decoder *decoder, double time) {
    enum AVPictureType type = decoder->next->pict_type;
    bool builds_on_others = type == AV_PICTURE_TYPE_P || type == AV_PICTURE_TYPE_B;
    return decoder->has_next && is_timed(decoder->next) && decoder->next_time <= time &&
           (!builds_on_others || decoder->next_time < decoder->key_time);
}

bool decoder_advance(Decoder *decoder, double time, GError **error) {
    time += VIDEO_TIME_ERROR;
    while (decoder->has_next && decoder->next_time <= time) {
        if (!seek_if_far(decoder, time, error))
            return false;
        decoder->moved = true;
        if ((!decoder->careful && !read_ahead(decoder, time, error)) || !step(decoder, error))
            return false;
        bool missed = decoder->jumped && !has_landed(decoder, time);
        decoder->jumped = false;
        if (missed && !start_again_carefully(decoder, error))
            return false;
    }
    return true;
}

static int read_whole(Decoder *decoder) {
    AVIOContext *file = decoder->container->file;
    int64_t size = avio_size(file);
    decoder->whole = av_packet_alloc();
    if (!decoder->whole || size > INT_MAX - AV_INPUT_BUFFER_PADDING_SIZE)
        return AVERROR(ENOMEM);
    return avio_seek(file, 0, SEEK_SET) < 0 ? AVERROR(EIO)
                                            : av_get_packet(file, decoder->whole, (int)size);
}

bool decoder_show_page(Decoder *decoder, uint32_t page, GError **error) {
    enum { HEADER_BYTES = 8 };
    int result = decoder->whole ? 0 : read_whole(decoder);
    if (result >= 0 && decoder->whole->size >= HEADER_BYTES) {
        avcodec_flush_buffers(decoder->codec);
        tiff_point_to(decoder->whole->data, page);
        result = avcodec_send_packet(decoder->codec, decoder->whole);
    }
    if (result >= 0)
        result = avcodec_receive_frame(decoder->codec, decoder->frame);
    return result >= 0 ||
           fail(error, ERROR_INPUT,
                "a page of %s cannot be decoded (%s); save its pages as a folder of pictures",
                decoder->container->path, av_err2str(result));
}

VideoFrame decoder_times(const Decoder *decoder) {
    double end =
        decoder->has_next ? decoder->next_time : decoder->time + decoder->container->last_duration;
    return (VideoFrame){decoder->time, end, !decoder->has_next};
}

AVFrame *decoder_frame(const Decoder *decoder) {
    return decoder->frame;
}

const Container *decoder_container(const Decoder *decoder) {
    return decoder->container;
}

bool decoder_damaged(const Decoder *decoder) {
    return decoder->damaged;
}
