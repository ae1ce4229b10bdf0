/* What each of several streams adds to telling the steps apart. */
#pragma once

#include "base/graph.h"
#include "base/recording.h"
#include "base/tensors.h"

/* {"together", "each": [{"name", "weight", "alone", "without"}]}. Beside the weight, each is the
 * share of moments of held-out recordings that get their step from looks: those of all streams, of
 * this one, and of the others. `streams` is the recipe's list; there are at least two recordings.
 */
json_t *stream_worth_new(const Tensors *model, const json_t *streams, const GPtrArray *recordings,
                         const Segments *segments, const TaskGraph *graph, GError **error);
