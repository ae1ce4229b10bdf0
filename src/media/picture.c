#include "media/picture.h"

#include "base/files.h"
#include "base/limits.h"
#include "media/upright.h"

#include <libavutil/imgutils.h>
#include <string.h>

/* From 2 (finest) to 31. Here a thumbnail takes about 5 KB and shows no blocks. */
enum { JPEG_QUANTISER = 6 };

bool picture_alloc(Picture *picture, int width, int height, GError **error) {
    picture_clear(picture);
    uint8_t *rgb = alloc_new(uint8_t, picture_bytes((Picture){width, height}), error);
    if (rgb)
        *picture = (Picture){width, height, rgb};
    return rgb != NULL;
}

void picture_clear(Picture *picture) {
    g_free(picture->rgb);
    *picture = (Picture){0};
}

/* FFmpeg reads past the end of a row, so it gets a padded copy. */
static AVFrame *frame_from_picture(Picture picture, enum AVPixelFormat format) {
    int width = picture.width, height = picture.height;
    g_autoptr(AVFrame) rgb = ffmpeg_frame_new(width, height, AV_PIX_FMT_RGB24);
    g_autoptr(AVFrame) frame = ffmpeg_frame_new(width, height, format);
    g_autoptr(SwsContext) scaler = sws_getContext(width, height, AV_PIX_FMT_RGB24, width, height,
                                                  format, SWS_BILINEAR, NULL, NULL, NULL);
    if (!rgb || !frame || !scaler)
        return NULL;
    av_image_copy_plane(rgb->data[0], rgb->linesize[0], picture.rgb, width * 3, width * 3, height);
    return sws_scale_frame(scaler, frame, rgb) >= 0 ? g_steal_pointer(&frame) : NULL;
}

static int encode_frame(AVCodecContext *codec, AVFrame *frame, AVPacket *packet) {
    codec->width = frame->width;
    codec->height = frame->height;
    codec->pix_fmt = frame->format;
    codec->color_range = AVCOL_RANGE_JPEG;
    codec->time_base = (AVRational){1, 1};
    codec->flags |= AV_CODEC_FLAG_QSCALE | AV_CODEC_FLAG_BITEXACT;
    frame->quality = JPEG_QUANTISER * FF_QP2LAMBDA;
    int result = avcodec_open2(codec, NULL, NULL);
    if (result >= 0)
        result = avcodec_send_frame(codec, frame);
    return result >= 0 ? avcodec_receive_packet(codec, packet) : result;
}

static GBytes *encode(Picture picture, enum AVCodecID kind, enum AVPixelFormat format,
                      GError **error) {
    ffmpeg_quiet();
    g_autoptr(AVCodecContext) codec = avcodec_alloc_context3(avcodec_find_encoder(kind));
    g_autoptr(AVFrame) frame = frame_from_picture(picture, format);
    g_autoptr(AVPacket) packet = av_packet_alloc();
    int result = codec && frame && packet ? encode_frame(codec, frame, packet) : AVERROR(ENOMEM);
    if (result >= 0)
        return g_bytes_new(packet->data, packet->size);
    ffmpeg_check(result, "encode a picture", error);
    return NULL;
}

GBytes *picture_to_jpeg(Picture picture, GError **error) {
    return encode(picture, AV_CODEC_ID_MJPEG, AV_PIX_FMT_YUVJ420P, error);
}

static GBytes *picture_to_png(Picture picture, GError **error) {
    return encode(picture, AV_CODEC_ID_PNG, AV_PIX_FMT_RGB24, error);
}

bool picture_write(Picture picture, const char *path, GError **error) {
    g_autoptr(GBytes) bytes = path_has_extension(path, ".png") ? picture_to_png(picture, error)
                                                               : picture_to_jpeg(picture, error);
    return bytes && file_write(path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);
}

static int decode_jpeg(GBytes *jpeg, AVFrame *frame) {
    g_autoptr(AVCodecContext) codec =
        avcodec_alloc_context3(avcodec_find_decoder(AV_CODEC_ID_MJPEG));
    g_autoptr(AVPacket) packet = av_packet_alloc();
    size_t size = g_bytes_get_size(jpeg);
    if (size == 0 || size > INT_MAX)
        return AVERROR_INVALIDDATA;
    if (!codec || !packet || av_new_packet(packet, (int)size) < 0)
        return AVERROR(ENOMEM);
    memcpy(packet->data, g_bytes_get_data(jpeg, NULL), size);
    codec->max_pixels = LIMIT_PIXELS;
    int result = avcodec_open2(codec, NULL, NULL);
    if (result >= 0)
        result = avcodec_send_packet(codec, packet);
    return result >= 0 ? avcodec_receive_frame(codec, frame) : result;
}

bool picture_from_jpeg(Picture *picture, GBytes *jpeg, GError **error) {
    ffmpeg_quiet();
    g_autoptr(AVFrame) frame = av_frame_alloc();
    g_auto(Upright) upright = {0};
    if (!frame)
        return ffmpeg_check(AVERROR(ENOMEM), "decode a thumbnail", error);
    return ffmpeg_check(decode_jpeg(jpeg, frame), "decode a thumbnail", error) &&
           (picture->rgb || picture_alloc(picture, frame->width, frame->height, error)) &&
           upright_draw(&upright, frame, (Framing){0}, *picture, error);
}
