/* What moves where, between a sample's frame and one just before it. These columns follow the
 * backbone's, whichever that is. docs/methods/motion.md explains them.
 *
 * For a sample at time t, add the frame shown at t - gap and then the one shown at t, each unless
 * it is there already, and describe. Nothing later is needed, so live frames do as well. */
#pragma once

#include "media/picture.h"

enum {
    MOTION_VERSION = 1, /* in recipes, and in the keys of the cache */
    MOTION_GRID = 6,
    /* Each cell's mean velocity across and down, in sides of the picture a second. They change
     * their sign when the video runs backwards. */
    MOTION_SIGNED = 2 * MOTION_GRID * MOTION_GRID,
    /* After them come the two mean speeds of each cell, and then 1. A lone picture has no motion to
     * measure, and has 0 throughout. */
    MOTION_MEASURED = 2 * MOTION_SIGNED,
    MOTION_COLUMNS,
};

/* Seconds from the earlier frame to the sample; 0 where frames are too far apart to compare. */
double motion_gap(double frame_rate, double sample_rate);

/* One thread's working memory, and the last two frames. */
typedef struct Motion Motion;

Motion *motion_new(int width, int height, GError **error);
void motion_free(Motion *motion);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Motion, motion_free)

/* A frame is known by the time at which it is first shown. Times must rise. */
bool motion_has(const Motion *motion, double shown);
void motion_add(Motion *motion, Picture frame, double shown);
void motion_forget(Motion *motion);

/* Fills MOTION_COLUMNS for a sample whose earlier frame is the one shown at `since`. That is NAN
 * where there is none. */
void motion_describe(Motion *motion, double since, float *columns);
