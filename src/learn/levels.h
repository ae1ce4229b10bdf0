/* Fewer or more steps from those that there are, by joining or halving them. */
#pragma once

#include "base/recording.h"

typedef enum { LEVEL_COARSE, LEVEL_USUAL, LEVEL_FINE, LEVELS } Level;

/* How many steps a level has, when the usual one has that many. */
int level_steps(Level level, int usual);

/* The labellings have `steps` states, and get `wanted`, which is at most twice as many. Joined
 * states take the lower number, so others fall out of use; second halves take new numbers.
 * Recordings are compared along the axes. */
bool level_derive(Labelling *labellings, const GPtrArray *recordings, Matrix axes, int steps,
                  int wanted, GError **error);
