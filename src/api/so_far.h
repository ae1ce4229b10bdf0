/* The steps that a recording shows so far. */
#pragma once

#include "api/planning.h"

/* text is RECORDING or RECORDING@SECONDS, and nothing after that moment is looked at. Returns an
 * array of int, the planner's steps in the order done, and sets *now to where they end. */
GArray *steps_so_far_new(Planning *planning, Call *call, const char *text, Moment *now,
                         GError **error);

/* Whether any recording of that task, among those that were trained on, has the step. */
bool task_has_step(const Trained *trained, int task, int step);
