/* Making two steps of one, from one example. */
#pragma once

#include "procedure/procedure.h"

/* In the step's segment that holds the time, the rest goes to `second`, a step without rows; both
 * parts become the user's word. The step's guesses elsewhere are cut in the same proportion, for
 * learning to start from. The user's other rows stay as they are. */
bool step_split(Procedure *procedure, int step, int second, const Recording *recording, double time,
                GError **error);
