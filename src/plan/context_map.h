/* The report's map of a planner's contexts (the paper's Figure 6). */
#pragma once

#include "plan/trained.h"

/* [{"x", "y", "task"}] for a seeded sample of each task's windows. With one task, "task" is null,
 * and "goal" is the last step: its id in the graph, or its name where the graph lacks it. */
json_t *context_map_new(const Trained *trained, const PlannerProblem *problem,
                        const TaskGraph *graph, GError **error);
