/* Which of two labellings of the same cells is the better account of them. */
#pragma once

#include "model/decode.h"

/* -log of the share of the cells' first `axes` values that the other recordings' label means leave
 * unexplained, less a price for each segment. */
bool merit_of_decodings(const Decoding *const *decodings, int count, int steps, int axes,
                        double *merit, GError **error);
