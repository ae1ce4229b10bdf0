/* Dynamic time warping of two stretches that begin and end together. */
#pragma once

#include "base/matrix.h"

/* The cost of a pair is 1 minus the product of its rows. partner gets, for each row of a, the mean
 * of the rows of b that it is paired with. A move in both counts its cost twice, so that no path
 * gains by being shorter, and a move in one alone costs `bend` more. */
bool warp_rows(Matrix a, Matrix b, float bend, double *partner, GError **error);
