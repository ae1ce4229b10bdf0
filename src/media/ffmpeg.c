#include "media/ffmpeg.h"

#include "base/limits.h"

#include <libavutil/pixdesc.h>

#define FFMPEG_6_1 (LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 31, 100))

enum { MATRIX_BYTES = 9 * sizeof(int32_t) };

void ffmpeg_quiet(void) {
    av_log_set_level(AV_LOG_QUIET);
}

bool ffmpeg_check(int status, const char *action, GError **error) {
    return status >= 0 || fail(error, status == AVERROR(ENOMEM) ? ERROR_MEMORY : ERROR_IO,
                               "cannot %s: %s", action, av_err2str(status));
}

const int32_t *ffmpeg_display_matrix(const AVStream *stream, const AVFrame *frame) {
    const AVFrameSideData *own = av_frame_get_side_data(frame, AV_FRAME_DATA_DISPLAYMATRIX);
    if (own && own->size >= MATRIX_BYTES)
        return (const int32_t *)own->data;
#if FFMPEG_6_1
    const AVPacketSideData *side =
        av_packet_side_data_get(stream->codecpar->coded_side_data,
                                stream->codecpar->nb_coded_side_data, AV_PKT_DATA_DISPLAYMATRIX);
    return side && side->size >= MATRIX_BYTES ? (const int32_t *)side->data : NULL;
#else
    size_t size = 0;
    const uint8_t *side = av_stream_get_side_data(stream, AV_PKT_DATA_DISPLAYMATRIX, &size);
    return size >= MATRIX_BYTES ? (const int32_t *)side : NULL;
#endif
}

bool ffmpeg_is_interlaced(const AVFrame *frame) {
#if FFMPEG_6_1
    return frame->flags & AV_FRAME_FLAG_INTERLACED;
#else
    return frame->interlaced_frame;
#endif
}

AVFrame *ffmpeg_frame_new(int width, int height, enum AVPixelFormat format) {
    g_autoptr(AVFrame) frame = av_frame_alloc();
    if (!frame)
        return NULL;
    frame->width = width;
    frame->height = height;
    frame->format = format;
    return av_frame_get_buffer(frame, 0) >= 0 ? g_steal_pointer(&frame) : NULL;
}

/* Cover art is no video, and neither is text that FFmpeg offers to draw as a terminal would. */
bool ffmpeg_is_video(const AVStream *stream) {
    enum AVCodecID codec = stream->codecpar->codec_id;
    return stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO &&
           !(stream->disposition & AV_DISPOSITION_ATTACHED_PIC) && codec != AV_CODEC_ID_ANSI &&
           codec != AV_CODEC_ID_BINTEXT && codec != AV_CODEC_ID_XBIN && codec != AV_CODEC_ID_IDF;
}

/* Players take video without colour tags for BT.709 where it is larger than standard definition. */
bool ffmpeg_is_untagged_hd(const AVFrame *frame) {
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(frame->format);
    bool yuv = format && format->nb_components >= 3 && !(format->flags & AV_PIX_FMT_FLAG_RGB);
    return yuv && frame->colorspace == AVCOL_SPC_UNSPECIFIED &&
           (MAX(frame->width, frame->height) >= 1280 || MIN(frame->width, frame->height) > 576);
}

int ffmpeg_shown_width(AVFormatContext *format, AVStream *stream, AVFrame *frame) {
    static const double WIDEST_PIXEL = 8; /* a header that claims wider or narrower is wrong */
    double pixel = av_q2d(av_guess_sample_aspect_ratio(format, stream, frame));
    if (!(pixel >= 1 / WIDEST_PIXEL && pixel <= WIDEST_PIXEL))
        pixel = 1;
    return MAX(1, (int)lround(frame->width * pixel));
}

AVCodecContext *ffmpeg_decoder_new(const AVStream *stream, const char *name, GError **error) {
    const AVCodec *kind = avcodec_find_decoder(stream->codecpar->codec_id);
    if (!kind) {
        g_set_error(error, STEPWISE_ERROR, ERROR_INPUT,
                    "%s is coded as %s, which this FFmpeg cannot decode; convert it to H.264", name,
                    avcodec_get_name(stream->codecpar->codec_id));
        return NULL;
    }
    g_autoptr(AVCodecContext) codec = avcodec_alloc_context3(kind);
    if (!codec) {
        ffmpeg_check(AVERROR(ENOMEM), "decode a video", error);
        return NULL;
    }
    int result = avcodec_parameters_to_context(codec, stream->codecpar);
    codec->pkt_timebase = stream->time_base;
    codec->max_pixels = LIMIT_PIXELS;
    codec->thread_count = 1; /* our threads each take their own stretch of video */
    if (result >= 0)
        result = avcodec_open2(codec, kind, NULL);
    if (result >= 0)
        return g_steal_pointer(&codec);
    g_set_error(error, STEPWISE_ERROR, ERROR_INPUT,
                "%s cannot be decoded (%s); convert it to H.264", name, av_err2str(result));
    return NULL;
}
