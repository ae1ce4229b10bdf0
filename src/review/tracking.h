/* What trackers of one procedure share. It is read-only once it is made. */
#pragma once

#include "model/causal.h"
#include "review/course.h"
#include "review/demonstrations.h"

/* It borrows the reference and the step model. */
typedef struct {
    Rules rules;
    Timing *timings;
    Pace pace;
    CausalModel causal;
    double rate;      /* rows a second */
    GArray *attempts; /* on held-out demonstrations */
    /* Turn the log odds of the filter's probability into those of being right. */
    float offset, slope;
} Tracking;

Tracking *tracking_new(Reference reference, const StepModel *model, Job *job, GError **error);
void tracking_free(Tracking *tracking);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tracking, tracking_free)

static inline double tracking_cell_seconds(const Tracking *tracking) {
    return tracking->causal.cell_rows / tracking->rate;
}

static inline double tracking_step_seconds(const Tracking *tracking) {
    return tracking->causal.length * tracking_cell_seconds(tracking);
}
