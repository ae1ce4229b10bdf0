/* Which moment of one recording matches each moment of another. */
#pragma once

#include "review/pieces.h"

/* partner gets, for each row of a, a place among the rows of b (2.5 is half-way from row 2 to
 * row 3), or NAN. With monotone, both are taken as the same steps in the same order. */
bool align_rows(Track a, Track b, bool monotone, double *partner, GError **error);
