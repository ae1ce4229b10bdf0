/* From a decoded frame to the RGB picture that a player shows. */
#pragma once

#include "media/ffmpeg.h"
#include "media/picture.h"

/* All zeros is the whole frame as it is stored. */
typedef struct {
    bool transposed, flipped_across, flipped_down; /* done in this order */
    double left, top, right, bottom;               /* shares of the shown picture to cut away */
    bool bt709;                                    /* whatever the frame says */
} Framing;

/* The whole frame, turned as a display matrix (or NULL) says. */
Framing framing_from_matrix(const int32_t *matrix);

/* Cuts the framing of a picture that is shown at that size, and gives the size that is left. */
bool framing_crop(Framing *framing, Crop crop, int *shown_width, int *shown_height,
                  const char *path, GError **error);

/* Keeps its filters from one frame to the next. All zeros is valid. */
typedef struct {
    char *description;
    struct AVFilterGraph *graph;
    struct AVFilterContext *source, *sink;
} Upright;

void upright_clear(Upright *upright);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Upright, upright_clear)

/* Fills an allocated picture. The result depends on this frame alone. */
bool upright_draw(Upright *upright, AVFrame *frame, Framing framing, Picture picture,
                  GError **error);
bool upright_draw_picture(Upright *upright, Picture source, Framing framing, Picture picture,
                          GError **error);
