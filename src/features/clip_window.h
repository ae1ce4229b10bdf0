/* The frames around each sample in turn, for a backbone that takes clips. They are about 15 a
 * second, or further apart where that would not cover the sample's time. */
#pragma once

#include "features/backbone.h"
#include "media/picture.h"

/* Draws what is shown that many seconds into the recording. Times never go back within a run of
 * consecutive rows. */
typedef bool (*ClipDraw)(double time, Picture picture, void *data, GError **error);

/* Zeroed before its first use. */
typedef struct {
    Picture frames; /* one below another; without pixels when the backbone takes single frames */
    int next_row;
} ClipWindow;

/* The frames by which it moves for each row. */
int clip_stride(BackboneOptions options, double rate);

/* At either end of the recording, its first or last frame is repeated. */
bool clip_window_move(ClipWindow *window, BackboneOptions options, double rate, double duration,
                      int row, ClipDraw draw, void *data, GError **error);

static inline void clip_window_clear(ClipWindow *window) {
    picture_clear(&window->frames);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClipWindow, clip_window_clear)
