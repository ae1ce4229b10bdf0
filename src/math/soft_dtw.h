/* Soft dynamic time warping (Cuturi and Blondel, 2017). */
#pragma once

#include "base/matrix.h"

/* *value becomes -gamma log sum exp(-cost of the path / gamma) over all monotone paths between
 * opposite corners. visits, of cost's shape, gets its gradient: how likely each cell is on the
 * path. */
bool soft_dtw(Matrix cost, float gamma, float *value, Matrix visits, GError **error);
