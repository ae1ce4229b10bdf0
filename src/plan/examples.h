/* A demonstration of each step of a plan. */
#pragma once

#include "plan/planner.h"

/* examples gets an action for each step, or NULL for a step that was never shown. It prefers the
 * stretch of a recording that agrees with most of the plan, and then the one whose ends look most
 * like the query's. `usable` has a flag for each recording, and may be NULL for all. */
void plan_examples(const Demonstrations *shown, const PlanQuery *query, const Plan *plan,
                   const bool *usable, const Action **examples);
