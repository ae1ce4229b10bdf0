/* Hindsight relabelling (Section 3.2): the stretch between two observations of a trajectory shows
 * how to get from the one to the other, whatever the expert was aiming at. */
#pragma once

#include "base/random.h"
#include "plan/windows.h"

/* An array of Window. The expert's own trajectories are each recording cut end to end into windows
 * of the horizon, the last ending where the recording does. To them it adds that share of all the
 * other stretches of that length. */
GArray *hindsight_windows_new(const Demonstrations *shown, int horizon, double share,
                              Random *random);
