/* How far a performance has come at each of its frames. */
#pragma once

#include "review/reference.h"

typedef struct {
    const char *step;     /* NULL for background */
    double progress;      /* through the task, from 0 to 1 */
    double step_progress; /* through the segment; NAN for background */
} Progress;

/* Fills one for each of count rising times. Each step moves the task on by its usual time (see
 * reference_step_times_new), so background stands still and a skipped step leaves it short. */
void progress_at_times(Progress *progress, const double *times, int count, SegmentRun run,
                       const TaskGraph *graph, const double *usual);
