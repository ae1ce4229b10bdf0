#include "media/caption.h"

#include "base/system.h"
#include "media/ffmpeg.h"

#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>

enum { INK = 0xf0eee9 };

/* Each line arrives as a black frame that carries its text as metadata. So the font is loaded
 * once, and no text is ever read as part of this description. */
#define TYPESETTER                                                                                 \
    "buffer=video_size=%dx%d:pix_fmt=gray:time_base=1,"                                            \
    "drawtext=%s:fontsize=14:fontcolor=white:y=15-ascent:text='%%{metadata\\:line}',"              \
    "buffersink"
enum { SOURCE = 0, SINK = 2 };

/* The wheel has no fontconfig, and carries a font. */
static char *font_option_new(void) {
#ifdef STEPWISE_PORTABLE
    g_autofree char *path = system_beside_library_new("DejaVuSans.ttf");
    GString *option = g_string_new("fontfile=");
    /* Escaped twice: as a filter's option, and within the graph. */
    for (const char *at = path; *at; at++)
        g_string_append_printf(option, "%s%c", g_ascii_isalnum(*at) ? "" : "\\\\\\", *at);
    return g_string_free(option, false);
#else
    return g_strdup("font=Sans");
#endif
}

static int draw_line(AVFilterGraph *typesetter, Picture picture, Caption place, const char *line) {
    g_autoptr(AVFrame) frame = ffmpeg_frame_new(picture.width, CAPTION_LINE, AV_PIX_FMT_GRAY8);
    if (!frame || av_dict_set(&frame->metadata, "line", line, 0) < 0)
        return AVERROR(ENOMEM);
    memset(frame->data[0], 0, (size_t)frame->linesize[0] * CAPTION_LINE);
    int status = av_buffersrc_add_frame(typesetter->filters[SOURCE], frame);
    if (status >= 0)
        status = av_buffersink_get_frame(typesetter->filters[SINK], frame);
    for (int y = 0; status >= 0 && y < CAPTION_LINE; y++)
        for (int x = 0; x < MIN(place.width, picture.width); x++)
            canvas_dot(picture, place.x + x, place.y + y, INK,
                       frame->data[0][y * frame->linesize[0] + x] / 255.0f);
    return status;
}

static int draw_caption(AVFilterGraph *typesetter, Picture picture, Caption caption) {
    g_autofree char *text = g_utf8_make_valid(caption.text ? caption.text : "", -1);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    int status = 0;
    for (int i = 0; status >= 0 && i < caption.lines && lines[i]; i++) {
        if (*lines[i])
            status = draw_line(typesetter, picture, caption, lines[i]);
        caption.y += CAPTION_LINE;
    }
    return status;
}

void captions_draw(Picture picture, const Caption *captions, int count, Job *job) {
    ffmpeg_quiet();
    g_autofree char *font = font_option_new();
    g_autofree char *description = g_strdup_printf(TYPESETTER, picture.width, CAPTION_LINE, font);
    AVFilterGraph *typesetter = avfilter_graph_alloc();
    int status = AVERROR(ENOMEM);
    if (typesetter) {
        typesetter->nb_threads = 1;
        status = avfilter_graph_parse_ptr(typesetter, description, NULL, NULL, NULL);
    }
    if (status >= 0)
        status = avfilter_graph_config(typesetter, NULL);
    for (int i = 0; status >= 0 && i < count; i++)
        status = draw_caption(typesetter, picture, captions[i]);
    avfilter_graph_free(&typesetter);
    if (status < 0)
        job_warn(job, "captions are left out (%s); they take a font, and FFmpeg's drawtext filter",
                 av_err2str(status));
}
