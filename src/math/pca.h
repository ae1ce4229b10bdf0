/* Principal components. */
#pragma once

#include "base/matrix.h"

/* Subtracts the mean row from every row, and leaves it in mean. */
void pca_centre(Matrix rows, float *mean);

/* axes (allocated here) gets the min(count, cols) directions along which the rows, which the
 * caller has centred, vary most: unit rows, largest first. variances may be NULL.
 * Exact for a few hundred columns; above that by seeded subspace iteration (Halko, Martinsson and
 * Tropp, 2011), in which axes beyond the number of rows are zero.
 * To project: matrix_multiply(out, 1, rows, AS_IS, axes, TRANSPOSED, 0). */
bool pca_axes(Matrix rows, int count, Matrix *axes, float *variances, GError **error);

/* Replaces a symmetric matrix by its eigenvectors, as rows, largest eigenvalue first. Each has
 * its largest entry positive. */
bool symmetric_eigen(Matrix matrix, float *values, GError **error);
