/* Minimising a smooth function by limited-memory BFGS (Nocedal, 1980). */
#pragma once

#include "base/job.h"

typedef struct {
    int size;
    /* Returns the value at a point, and fills in the gradient. It should be of the order of 1. */
    double (*evaluate)(void *data, const float *point, float *gradient);
    void *data;
    GArray *trace; /* of double: gets the first value and each iteration's; may be NULL */
} Objective;

/* Moves the point downhill until the value stops falling. The job is only asked whether to stop. */
bool lbfgs_minimise(Objective objective, float *point, int most_iterations, Job *job,
                    GError **error);
