/* What a planner sees of an observation: a few rows of features, and a picture where there is one.
 */
#pragma once

#include "base/recording.h"

/* It owns nothing. */
typedef struct {
    Matrix rows;  /* reduced features in time order; a still picture has one row */
    GBytes *jpeg; /* the thumbnail nearest to the moment; NULL for a feature table */
} Glimpse;

/* The rows of a stretch of a recording; at least the one at its middle. */
Glimpse glimpse_between(const Recording *recording, double from, double to);
/* The span seconds around a moment, or the whole recording when the time is NAN. */
Glimpse glimpse_around(const Recording *recording, double time, double span);

/* mean gets rows.cols values. */
void glimpse_mean(Glimpse glimpse, float *mean);

/* The squared distance between the means of two glimpses. */
float glimpse_distance(Glimpse a, Glimpse b);

/* One of its rows alone, as a still picture would give it. */
static inline Glimpse glimpse_still(Glimpse glimpse, int row) {
    return (Glimpse){matrix_rows(glimpse.rows, row, 1), glimpse.jpeg};
}

enum { GLIMPSE_SIDE = 64, GLIMPSE_PIXELS = GLIMPSE_SIDE * GLIMPSE_SIDE * 3 };

/* The picture as 64 x 64 RGB from -1 to 1, row by row with the colours of a pixel together.
 * It decodes a JPEG, so keep the result. */
bool glimpse_pixels(Glimpse glimpse, float pixels[GLIMPSE_PIXELS], GError **error);
