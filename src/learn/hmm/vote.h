/* One labelling from several whose states are numbered each in its own way. */
#pragma once

#include "base/error.h"

/* votes holds count labellings of that many cells, end to end. */
bool vote_on_labels(const int *votes, int count, int cells, int states, int *labels,
                    GError **error);

/* becomes gets a different number for each state of labels, so that as many cells as possible
 * agree with the reference. Cells that are negative in either do not count. */
bool match_states(const int *labels, const int *reference, int cells, int states, int *becomes,
                  GError **error);
