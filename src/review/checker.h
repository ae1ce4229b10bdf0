/* Judging new recordings against the demonstrations and their task graph. */
#pragma once

#include "review/trials.h"

typedef struct {
    double middle, spread; /* of the logarithm of a step's seconds; spread is 0 when not known */
} Timing;

typedef struct {
    Rules rules;
    const StepModel *model;
    Trials trials;
    Timing *timings; /* for each step */
    double lenience; /* multiplies every threshold */
} Checker;

/* strictness is from 0 to 1, and at 0.5 the calibrated thresholds stand. */
bool checker_make(Checker *checker, Reference reference, const StepModel *model, double strictness,
                  Job *job, GError **error);
void checker_clear(Checker *checker);

/* {"recording", "ok", "deviations": [{"kind", "step", "start", "end", "confidence", "message"}]},
 * in time order. The steps as they were decoded are added to segments. Thread-safe, given each
 * thread's own segments. */
json_t *checker_judge(const Checker *checker, const Recording *recording, Segments *segments,
                      Job *job, GError **error);
