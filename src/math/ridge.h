/* Least squares with a penalty, and the whitening that it rests on. */
#pragma once

#include "base/matrix.h"

/* Allocates axes (cols x cols), whose rows A give A'A = (rows' rows + penalty I)^-1.
 * The penalty is above 0. */
bool ridge_whitening(Matrix rows, float penalty, Matrix *axes, GError **error);

/* Whitens the rows themselves in that way, up to a rotation, and several times as fast. */
bool ridge_whiten_rows(Matrix rows, float penalty, GError **error);

/* Allocates the weights W (targets.cols x rows.cols) that minimise
 * |rows W' - targets|^2 + penalty |W|^2. */
bool ridge_fit(Matrix rows, Matrix targets, float penalty, Matrix *weights, GError **error);
