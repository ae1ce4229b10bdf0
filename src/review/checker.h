/* Judging new recordings against the demonstrations and their task graph. */
#pragma once

#include "review/trials.h"

typedef struct {
    Rules rules;
    const StepModel *model;
    Timing *timings;
    Thresholds thresholds;
} Checker;

/* trials are what trials_run gave. strictness is from 0 to 1. */
bool checker_make(Checker *checker, Reference reference, const StepModel *model, Matrix trials,
                  double strictness, GError **error);
void checker_clear(Checker *checker);

/* {"recording", "ok", "deviations", "unsure"}. Both lists are in time order, of {"kind", "step",
 * "start", "end", "confidence", "message"}. `segmented` is what `segment` gives the recording; it
 * is added to segments, changed where a stated deviation says otherwise. constraints may be NULL.
 * Thread-safe, given each thread's own segments. */
json_t *checker_judge(const Checker *checker, const Recording *recording,
                      const Constraints *constraints, SegmentRun segmented, Segments *segments,
                      GError **error);
