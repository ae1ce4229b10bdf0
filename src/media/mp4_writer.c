#include "media/mp4_writer.h"

#include "base/files.h"
#include "media/ffmpeg.h"

#include <errno.h>
#include <fcntl.h>
#include <libavutil/imgutils.h>
#include <stdlib.h>
#include <unistd.h>

enum { TICKS_IN_SECOND = 90000 };
/* Between key frames. It trades size against how fast a browser reaches a moment. */
static const double KEY_SECONDS = 2;
/* x264's constant rate factor; lower is finer. */
static const char *const RATE_FACTORS[] = {[MP4_GOOD] = "20", [MP4_SMALL] = "29"};
/* OpenH264 has no such thing, so its quantiser is held to what looks about the same. */
static const int QUANTISERS[] = {[MP4_GOOD] = 22, [MP4_SMALL] = 31};

struct Mp4Writer {
    char *path;
    char *aside; /* where it is written, until it is whole */
    int file;    /* of that, for flushing it to disk */
    AVFormatContext *container;
    AVCodecContext *codec;
    SwsContext *scaler;
    AVFrame *rgb, *frame;
    AVPacket *packet;
    int64_t start, end; /* of the latest picture */
};

static bool written(const Mp4Writer *writer, int status, GError **error) {
    return status >= 0 ||
           fail(error, ERROR_IO, "cannot write %s (%s); free some space, or choose another place",
                writer->path, av_err2str(status));
}

static int open_encoder(Mp4Writer *writer, const AVCodec *encoder, Mp4Options options) {
    AVCodecContext *codec = writer->codec = avcodec_alloc_context3(encoder);
    if (!codec)
        return AVERROR(ENOMEM);
    codec->width = options.width + options.width % 2;
    codec->height = options.height + options.height % 2;
    codec->pix_fmt = AV_PIX_FMT_YUV420P;
    codec->colorspace = AVCOL_SPC_SMPTE170M; /* the scaler's; untagged, players guess by size */
    codec->color_range = AVCOL_RANGE_MPEG;
    codec->sample_aspect_ratio = (AVRational){1, 1};
    codec->time_base = (AVRational){1, TICKS_IN_SECOND};
    codec->framerate = av_d2q(options.frame_rate, TICKS_IN_SECOND);
    codec->gop_size = (int)ceil(KEY_SECONDS * options.frame_rate);
    codec->max_b_frames = 0; /* so that the last packet is the last picture */
    codec->thread_count = 1; /* the bytes would change with it */
    codec->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    if (g_str_equal(encoder->name, "libopenh264"))
        codec->qmin = codec->qmax = QUANTISERS[options.quality];
    AVDictionary *tuning = NULL;
    av_dict_set(&tuning, "preset", "veryfast", 0);
    av_dict_set(&tuning, "crf", RATE_FACTORS[options.quality], 0);
    int status = avcodec_open2(codec, NULL, &tuning);
    av_dict_free(&tuning);
    return status;
}

static int prepare_frames(Mp4Writer *writer, Mp4Options options) {
    const AVCodecContext *codec = writer->codec;
    writer->rgb = ffmpeg_frame_new(options.width, options.height, AV_PIX_FMT_RGB24);
    writer->frame = ffmpeg_frame_new(codec->width, codec->height, codec->pix_fmt);
    writer->packet = av_packet_alloc();
    writer->scaler = sws_getContext(options.width, options.height, AV_PIX_FMT_RGB24, codec->width,
                                    codec->height, codec->pix_fmt, SWS_BILINEAR, NULL, NULL, NULL);
    return writer->rgb && writer->frame && writer->packet && writer->scaler ? 0 : AVERROR(ENOMEM);
}

/* Hidden and without the extension, so that what a killed run leaves is no recording. */
static int open_aside(Mp4Writer *writer, const char *folder) {
    g_autofree char *aside = g_build_filename(folder, ".stepwise-XXXXXX", NULL);
    writer->file = g_mkstemp_full(aside, O_RDWR | O_CLOEXEC, 0666);
    if (writer->file < 0)
        return AVERROR(errno);
    writer->aside = g_steal_pointer(&aside);
    return 0;
}

static int open_container(Mp4Writer *writer) {
    g_autofree char *url = g_strconcat("file:", writer->aside, NULL);
    int status = avformat_alloc_output_context2(&writer->container, NULL, "mp4", url);
    if (status < 0)
        return status;
    AVStream *stream = avformat_new_stream(writer->container, NULL);
    if (!stream)
        return AVERROR(ENOMEM);
    stream->time_base = writer->codec->time_base;
    status = avcodec_parameters_from_context(stream->codecpar, writer->codec);
    if (status >= 0)
        status = avio_open(&writer->container->pb, url, AVIO_FLAG_WRITE);
    return status < 0 ? status : avformat_write_header(writer->container, NULL);
}

/* The file is renamed into place, which would replace a link, a device or a pipe itself. */
static bool settle_path(Mp4Writer *writer, GError **error) {
    if (!g_file_test(writer->path, G_FILE_TEST_EXISTS))
        return true;
    if (!g_file_test(writer->path, G_FILE_TEST_IS_REGULAR))
        return fail(error, ERROR_USAGE, "%s is no regular file, and an MP4 needs one; name a file",
                    writer->path);
    char *target =
        g_file_test(writer->path, G_FILE_TEST_IS_SYMLINK) ? realpath(writer->path, NULL) : NULL;
    if (target) {
        g_free(writer->path);
        writer->path = target;
    }
    return true;
}

static bool open_writer(Mp4Writer *writer, Mp4Options options, GError **error) {
    const AVCodec *encoder = avcodec_find_encoder(AV_CODEC_ID_H264);
    int status = encoder ? open_encoder(writer, encoder, options) : AVERROR_ENCODER_NOT_FOUND;
    if (status < 0)
        return fail(
            error, ERROR_IO,
            "cannot encode %s as H.264 at %dx%d (%s); it takes an FFmpeg with libx264 or OpenH264",
            writer->path, options.width, options.height, av_err2str(status));
    g_autofree char *folder = g_path_get_dirname(writer->path);
    return ffmpeg_check(prepare_frames(writer, options), "encode a video", error) &&
           folder_make(folder, error) && written(writer, open_aside(writer, folder), error) &&
           written(writer, open_container(writer), error);
}

Mp4Writer *mp4_writer_new(const char *path, Mp4Options options, GError **error) {
    ffmpeg_quiet();
    g_autoptr(Mp4Writer) writer = g_new(Mp4Writer, 1);
    *writer = (Mp4Writer){.path = g_strdup(path), .file = -1, .start = -1};
    bool open = settle_path(writer, error) && open_writer(writer, options, error);
    return open ? g_steal_pointer(&writer) : NULL;
}

void mp4_writer_free(Mp4Writer *writer) {
    if (!writer)
        return;
    if (writer->container)
        avio_closep(&writer->container->pb);
    avformat_free_context(writer->container);
    avcodec_free_context(&writer->codec);
    sws_freeContext(writer->scaler);
    av_frame_free(&writer->rgb);
    av_frame_free(&writer->frame);
    av_packet_free(&writer->packet);
    if (writer->file >= 0)
        close(writer->file);
    if (writer->aside)
        unlink(writer->aside);
    g_free(writer->aside);
    g_free(writer->path);
    g_free(writer);
}

/* A NULL frame drains the encoder. */
static int encode(Mp4Writer *writer, const AVFrame *frame) {
    AVPacket *packet = writer->packet;
    int status = avcodec_send_frame(writer->codec, frame);
    while (status >= 0 && (status = avcodec_receive_packet(writer->codec, packet)) >= 0) {
        /* Every other picture lasts until the next. */
        if (packet->pts == writer->start)
            packet->duration = writer->end - writer->start;
        av_packet_rescale_ts(packet, writer->codec->time_base,
                             writer->container->streams[0]->time_base);
        status = av_interleaved_write_frame(writer->container, packet);
    }
    return status == AVERROR(EAGAIN) || status == AVERROR_EOF ? 0 : status;
}

bool mp4_writer_add(Mp4Writer *writer, Picture picture, double from, double to, GError **error) {
    writer->start = MAX(llround(from * TICKS_IN_SECOND), writer->start + 1);
    writer->end = MAX(llround(to * TICKS_IN_SECOND), writer->start + 1);
    av_image_copy_plane(writer->rgb->data[0], writer->rgb->linesize[0], picture.rgb,
                        picture.width * 3, picture.width * 3, picture.height);
    int status = av_frame_make_writable(writer->frame);
    if (status >= 0)
        status = sws_scale_frame(writer->scaler, writer->frame, writer->rgb);
    writer->frame->pts = writer->start;
    return written(writer, status < 0 ? status : encode(writer, writer->frame), error);
}

bool mp4_writer_finish(Mp4Writer *writer, GError **error) {
    if (!written(writer, encode(writer, NULL), error) ||
        !written(writer, av_write_trailer(writer->container), error) ||
        !written(writer, avio_closep(&writer->container->pb), error))
        return false;
    if (fsync(writer->file) != 0 || rename(writer->aside, writer->path) != 0)
        return written(writer, AVERROR(errno), error);
    g_clear_pointer(&writer->aside, g_free);
    return true;
}
