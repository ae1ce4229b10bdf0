/* The moments whose steps a person should be asked for. */
#pragma once

#include "review/reference.h"

/* [{"recording", "time", "guess"}]: at most `top`, the most useful first. marks is sorted, and each
 * of its rows starts at its time. Nothing is asked that the user's segments or marks answer. */
json_t *questions_new(Reference reference, const Segments *marks, int top);

/* The share of the time in steps that is expected to be right; NAN when there is none. */
double expected_share_right(const Segments *segments);
