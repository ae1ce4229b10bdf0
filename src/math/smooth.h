/* Smoothing over time. */
#pragma once

#include "base/matrix.h"

/* Each row of smoothed (same shape, other memory) becomes a Gaussian average of the rows around
 * it; sigma is in rows, and 0 copies. Near the ends the weights that are left still sum to 1. */
void smooth_rows(Matrix smoothed, Matrix rows, float sigma);

/* Each row of pooled becomes the mean of its equal share of the rows. With more rows than the
 * source, it repeats them. */
void pool_rows(Matrix pooled, Matrix rows);
