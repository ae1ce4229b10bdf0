/* Thresholds for `check`, from how it fares on demonstrations that its model has not seen. */
#pragma once

#include "base/job.h"
#include "review/evidence.h"

typedef struct {
    float doubt;         /* see VisitOptions */
    float least_clarity; /* see EvidenceOptions */
    float strange;       /* the weight from which a Stretch is reported */
    float timing_error;  /* of a step's measured time: the deviation of its logarithm */
    int held_out;        /* demonstrations that were tried */
    /* At that doubt: the share of them that had a step skipped or out of order, and the share of
     * steps cut out of them or swapped that was found. NAN when none was tried. */
    double flagged, found;
} Calibration;

bool calibrate(Calibration *calibration, const Rules *rules, const GArray *examples, Job *job,
               GError **error);
