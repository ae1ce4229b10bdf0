/* What a planner sees of an observation: a few rows of features, and a picture where there is one.
 */
#pragma once

#include "base/recording.h"

/* It owns nothing. */
typedef struct {
    Matrix rows;  /* reduced features in time order; a still picture has one row */
    GBytes *jpeg; /* the thumbnail nearest to the moment; NULL for a feature table */
} Observation;

/* The rows of a stretch of a recording; at least the one at its middle. */
Observation observation_between(const Recording *recording, double from, double to);
/* The span seconds around a moment, or the whole recording when the time is NAN. */
Observation observation_around(const Recording *recording, double time, double span);

/* mean gets rows.cols values. */
void observation_mean(Observation observation, float *mean);

/* The same, with weights that rise from the first row to the last, or fall. The rows at a step's
 * edge still show the step beside it. */
void observation_inner_mean(Observation observation, bool rising, float *mean);

/* The squared distance between the means of two observations. */
float observation_distance(Observation a, Observation b);

/* One of its rows alone, as a still picture would give it. */
static inline Observation observation_still(Observation observation, int row) {
    return (Observation){matrix_rows(observation.rows, row, 1), observation.jpeg};
}

enum { OBSERVATION_SIDE = 64, OBSERVATION_PIXELS = OBSERVATION_SIDE * OBSERVATION_SIDE * 3 };

/* The picture as 64 x 64 RGB from -1 to 1, row by row with the colours of a pixel together.
 * It decodes a JPEG, so keep the result. */
bool observation_pixels(Observation observation, float pixels[OBSERVATION_PIXELS], GError **error);
