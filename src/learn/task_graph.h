/* Learning which steps must come before which. */
#pragma once

#include "base/graph.h"
#include "base/segments.h"

/* Replaces the graph's edges and, unless the user edited them, its loops, and sets each step's
 * optional and repeats, from sorted segments. Rows of other steps are passed over. */
bool task_graph_learn(TaskGraph *graph, const Segments *segments, GError **error);

/* The steps that sorted segments name, in their usual order, with their edges learned. */
TaskGraph *task_graph_from_segments(const Segments *segments, GError **error);
