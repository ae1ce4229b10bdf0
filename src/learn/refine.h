/* Boundaries at the rate of the fastest stream. */
#pragma once

#include "base/constraints.h"
#include "base/tensors.h"

/* Where streams were joined at different rates, moves each guessed boundary to the row that best
 * divides its two segments in the fastest of them. What the user said stays; constraints may be
 * NULL. */
void refine_boundaries(Labelling *labelling, const Tensors *model, Matrix features,
                       const Constraints *constraints);
