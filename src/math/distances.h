/* Distances between all rows of two matrices, through one matrix product. */
#pragma once

#include "base/matrix.h"

/* distances is a.rows x b.rows. */
void squared_distances(Matrix distances, Matrix a, Matrix b);

/* Given a loss's slope for each of those distances, adds its slope for a and for b. A slope with
 * no data is left out. */
void squared_distances_backward(Matrix slope, Matrix a, Matrix b, Matrix a_slope, Matrix b_slope);

/* The index of the first smallest of count values that lie stride apart. */
int strided_argmin(const float *values, int count, int stride);
