/* FFmpeg with scoped cleanup, and what differs between its versions. */
#pragma once

#include "base/error.h"

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libswscale/swscale.h>

static inline void ffmpeg_frame_free(AVFrame *frame) {
    av_frame_free(&frame);
}

static inline void ffmpeg_packet_free(AVPacket *packet) {
    av_packet_free(&packet);
}

static inline void ffmpeg_codec_free(AVCodecContext *codec) {
    avcodec_free_context(&codec);
}

typedef struct SwsContext SwsContext;

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AVFrame, ffmpeg_frame_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AVPacket, ffmpeg_packet_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AVCodecContext, ffmpeg_codec_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwsContext, sws_freeContext)

/* Stops FFmpeg from printing. Call it before any other use. */
void ffmpeg_quiet(void);

/* False for a negative status, with the error "cannot `action`: FFmpeg's reason". */
bool ffmpeg_check(int status, const char *action, GError **error);

/* A frame with its own pixels, or NULL when memory is out. */
AVFrame *ffmpeg_frame_new(int width, int height, enum AVPixelFormat format);

/* The nine numbers that turn or mirror a frame for display, or NULL. */
const int32_t *ffmpeg_display_matrix(const AVStream *stream, const AVFrame *frame);
bool ffmpeg_is_interlaced(const AVFrame *frame);
bool ffmpeg_is_untagged_hd(const AVFrame *frame);
/* With square pixels, before it is turned. */
int ffmpeg_shown_width(AVFormatContext *format, AVStream *stream, AVFrame *frame);

bool ffmpeg_is_video(const AVStream *stream);
/* An open one, with a single thread. Messages start with the name. */
AVCodecContext *ffmpeg_decoder_new(const AVStream *stream, const char *name, GError **error);
