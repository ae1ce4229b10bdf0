/* Subset selection: the few rows that stand best for all of them. */
#pragma once

#include "base/matrix.h"

/* Fills chosen with rows, so that the summed squared distance from each row to its nearest chosen
 * one is small: greedily, and then exchanging one at a time for a better one. Time and memory grow
 * with the square of the rows, of which there must be at least one. */
bool subset_select(Matrix chosen, Matrix rows, GError **error);
