/* Reading the steps of a recording from its evidence, with no clock and little regard for order. */
#pragma once

#include "review/rules.h"

/* Each step is known by this many parts, so that its edges alone do not pass for the whole. */
enum { STEP_PARTS = 4 };

/* One go at a step. It may hold pauses, and ends with its last row that is no pause. */
typedef struct {
    int step;
    int first, end; /* rows */
} Visit;

/* More overlooks faults, and less takes steps that look alike for each other. */
#define USUAL_DOUBT 0.12F

typedef struct {
    /* What a usual step's worth of surprise costs, in usual steps of full evidence. */
    float doubt;
    float tempo; /* how many times as long as usual this performance takes over a step */
    bool cyclic; /* the task may start again at any time */
} VisitOptions;

/* scores has a column for each part of each step and then one for a pause, from -1 to 0.
 * Returns an array of Visit. classes, which may be NULL, gets each row's column. */
GArray *visits_read(Matrix scores, const Rules *rules, VisitOptions options, int *classes,
                    GError **error);
