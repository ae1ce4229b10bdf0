#include "media/ffmpeg.h"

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
