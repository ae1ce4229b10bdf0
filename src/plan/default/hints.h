/* What an observation says, beyond its own role, about the steps beside it: a whole cucumber in the
 * start, or a full bowl in the goal. */
#pragma once

#include "plan/default/families.h"

enum { HINT_REACH = 2 }; /* steps after the start, or before the goal */

/* Allocates the weights, steps x width. */
bool hints_fit(Matrix *weights, const Families *families, Side side, GError **error);

/* factors gets, for each step, how much likelier the observation makes it within that reach. */
void hints_apply(Matrix weights, Observation observation, float *factors);
