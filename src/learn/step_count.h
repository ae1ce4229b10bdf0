/* How many steps the recordings hold. */
#pragma once

#include "learn/segmenter.h"

/* problem->states is the least that is allowed: the steps that labels name, or 0.
 * *choice becomes {"chosen", "clarity" (0 to 1), "candidates": [{"steps", "score"}]}. */
bool step_count_choose(const SegmentProblem *problem, int *states, json_t **choice, GError **error);
