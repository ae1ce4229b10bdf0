/* Hindsight relabelling (Section 3.2): the stretch between two observations of a trajectory shows
 * how to get from the one to the other. */
#pragma once

#include "plan/neural/batch.h"

/* In that share of calls, cuts each window down to a part of it that runs between two
 * observations that are not neighbours. */
void hindsight_relabel(Batch *batch, double share, Random *random);
