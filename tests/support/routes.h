/* A made-up world of three tasks, whose best plans are known. A recording is
 *
 *     FETCH, a route, MIX, REST, the task's own two steps, SERVE
 *
 * - The ends of the second half are steps that all tasks share, so only their look tells the task.
 * - The route is X Y in 4 recordings of 10, and P Q, P R and P S in 2 each. Nothing at the ends
 *   tells which. The likeliest step at each place gives P Y, which nobody does.
 * - Cut into windows of four, recordings give their two halves and nothing across the middle. */
#pragma once

#include "support/kitchen.h"

enum { ROUTES_LENGTH = 8, ROUTES_HORIZON = 4, ROUTES_TASKS = 3, ROUTES_RECORDINGS = 30 };
enum {
    FETCH,
    ROUTE_X,
    ROUTE_Y,
    ROUTE_P,
    ROUTE_Q,
    ROUTE_R,
    ROUTE_S,
    MIX,
    REST,
    SERVE,
    FIRST_OWN_STEP
};

/* Every task with every route in its share. */
Kitchen *routes_new(uint64_t seed);
