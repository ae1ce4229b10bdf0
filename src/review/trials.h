/* How `check` fares on demonstrations that its model has not seen. */
#pragma once

#include "review/deviations.h"

typedef struct {
    int held_out; /* demonstrations that were tried */
    /* The share of them that had a step skipped or out of order, and the share of steps cut out of
     * them or swapped that was found. NAN when none was tried. */
    double flagged, found;
    float strange;      /* the weight of a Stretch that few of them pass */
    float timing_error; /* of a step's measured time: the deviation of its logarithm */
} Trials;

bool trials_run(Trials *trials, const Rules *rules, const StepModel *model, Job *job,
                GError **error);
