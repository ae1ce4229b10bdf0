/* A step that follows itself without a pause is one segment to the step model. */
#pragma once

#include "base/loops.h"
#include "base/recording.h"

/* Where the graph has a loop of one step, and the examples have the user's rows of it, cuts each
 * guess of that step where the recording starts it again. Both tables are sorted. */
bool lone_loops_cut(Segments *segments, const GPtrArray *recordings, const TaskGraph *graph,
                    const Segments *examples, GError **error);
