#include "media/upright.h"

#include "media/hdr.h"

#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>
#include <libavutil/imgutils.h>
#include <libavutil/pixdesc.h>
#include <math.h>

/* Shapes that differ by less than this share are the same shape, rounded to whole pixels. */
static const double SAME_SHAPE = 0.02;

Framing framing_from_matrix(const int32_t *matrix) {
    if (!matrix)
        return (Framing){0};
    bool transposed = llabs(matrix[1]) > llabs(matrix[0]);
    return (Framing){transposed, matrix[transposed ? 3 : 0] < 0, matrix[transposed ? 1 : 4] < 0};
}

typedef struct {
    int first, count;
} Pixels;

static Pixels kept_pixels(int length, double before, double after, bool flipped) {
    int first = MIN((int)lround(length * (flipped ? after : before)), length - 1);
    int end = length - (int)lround(length * (flipped ? before : after));
    return (Pixels){first, MAX(1, end - first)};
}

/* The frame is cut and shrunk before it is turned, while there is most to save. */
static void describe_crop(GString *filters, const AVFrame *frame, Framing framing) {
    Pixels across = kept_pixels(framing.transposed ? frame->height : frame->width, framing.left,
                                framing.right, framing.flipped_across);
    Pixels down = kept_pixels(framing.transposed ? frame->width : frame->height, framing.top,
                              framing.bottom, framing.flipped_down);
    Pixels x = framing.transposed ? down : across, y = framing.transposed ? across : down;
    g_string_append_printf(filters, ",crop=%d:%d:%d:%d:exact=1", x.count, y.count, x.first,
                           y.first);
}

static char *description_new(const AVFrame *frame, Framing framing, Picture picture) {
    GString *filters = g_string_new(NULL);
    g_string_printf(filters, "buffer@in=video_size=%dx%d:pix_fmt=%d:time_base=1/1", frame->width,
                    frame->height, frame->format);
    describe_crop(filters, frame, framing);
    /* One field needs no neighbouring frames, which may never have been decoded. */
    if (ffmpeg_is_interlaced(frame))
        g_string_append(filters, ",field=top");
    /* What is transparent becomes black, whatever colour is stored under it. */
    if (av_pix_fmt_desc_get(frame->format)->flags & AV_PIX_FMT_FLAG_ALPHA)
        g_string_append(filters, ",format=gbrap,premultiply=inplace=1");
    g_string_append_printf(filters, ",scale=%d:%d:flags=area+full_chroma_int+accurate_rnd",
                           framing.transposed ? picture.height : picture.width,
                           framing.transposed ? picture.width : picture.height);
    g_string_append(filters, framing.bt709 ? ":in_color_matrix=bt709" : "");
    g_string_append_printf(filters, ",format=%s%s%s%s,buffersink@out",
                           transfer_is_hdr(frame->color_trc) ? "rgb48" : "rgb24",
                           framing.transposed ? ",transpose=cclock_flip" : "",
                           framing.flipped_across ? ",hflip" : "",
                           framing.flipped_down ? ",vflip" : "");
    return g_string_free(filters, false);
}

static int build(Upright *upright, const char *description) {
    upright_clear(upright);
    upright->graph = avfilter_graph_alloc();
    if (!upright->graph)
        return AVERROR(ENOMEM);
    upright->graph->nb_threads = 1;
    int result = avfilter_graph_parse_ptr(upright->graph, description, NULL, NULL, NULL);
    if (result < 0 || (result = avfilter_graph_config(upright->graph, NULL)) < 0)
        return result;
    upright->source = avfilter_graph_get_filter(upright->graph, "buffer@in");
    upright->sink = avfilter_graph_get_filter(upright->graph, "buffersink@out");
    upright->description = g_strdup(description);
    return 0;
}

bool upright_draw(Upright *upright, AVFrame *frame, Framing framing, Picture picture,
                  GError **error) {
    g_autofree char *description = description_new(frame, framing, picture);
    g_autoptr(AVFrame) drawn = av_frame_alloc();
    int result = drawn ? 0 : AVERROR(ENOMEM);
    if (result >= 0 && g_strcmp0(description, upright->description) != 0)
        result = build(upright, description);
    if (result >= 0)
        result = av_buffersrc_write_frame(upright->source, frame);
    if (result >= 0)
        result = av_buffersink_get_frame(upright->sink, drawn);
    if (result >= 0 && transfer_is_hdr(frame->color_trc))
        hdr_tone_map(drawn, frame->color_trc, picture);
    else if (result >= 0)
        av_image_copy_plane(picture.rgb, picture.width * 3, drawn->data[0], drawn->linesize[0],
                            picture.width * 3, picture.height);
    return ffmpeg_check(result, "convert a frame to RGB", error);
}

void upright_clear(Upright *upright) {
    avfilter_graph_free(&upright->graph);
    g_free(upright->description);
    *upright = (Upright){0};
}

bool framing_crop(Framing *framing, Crop crop, int *shown_width, int *shown_height,
                  const char *path, GError **error) {
    if (crop.width <= 0 || crop.height <= 0)
        return true;
    double width = *shown_width, height = *shown_height;
    if (crop.of_width > 0 &&
        fabs(width * crop.of_height / (height * crop.of_width) - 1) < SAME_SHAPE) {
        width = crop.of_width;
        height = crop.of_height;
    }
    double right = width - crop.x - crop.width, bottom = height - crop.y - crop.height;
    if (crop.x < 0 || crop.y < 0 || right < 0 || bottom < 0)
        return fail(error, ERROR_INPUT,
                    "%s is %dx%d, and the crop %d,%d,%d,%d reaches outside it; --crop takes "
                    "X,Y,W,H in pixels of the upright picture",
                    path, *shown_width, *shown_height, crop.x, crop.y, crop.width, crop.height);
    framing->left = crop.x / width;
    framing->top = crop.y / height;
    framing->right = right / width;
    framing->bottom = bottom / height;
    *shown_width = MAX(1, (int)lround(*shown_width * (crop.width / width)));
    *shown_height = MAX(1, (int)lround(*shown_height * (crop.height / height)));
    return true;
}

bool upright_draw_picture(Upright *upright, Picture source, Framing framing, Picture picture,
                          GError **error) {
    ffmpeg_quiet();
    g_autoptr(AVFrame) frame = ffmpeg_frame_new(source.width, source.height, AV_PIX_FMT_RGB24);
    if (!frame)
        return ffmpeg_check(AVERROR(ENOMEM), "copy a frame", error);
    size_t line = (size_t)source.width * 3;
    for (int y = 0; y < source.height; y++)
        memcpy(frame->data[0] + (size_t)y * frame->linesize[0], source.rgb + y * line, line);
    return upright_draw(upright, frame, framing, picture, error);
}
