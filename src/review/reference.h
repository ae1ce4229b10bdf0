/* What new recordings are compared with: a procedure's demonstrations, and their steps. */
#pragma once

#include "base/graph.h"
#include "base/recording.h"

/* It borrows everything. Recordings have their reduced features, and segments are sorted. */
typedef struct {
    const TaskGraph *graph;
    const GPtrArray *recordings;
    const Segments *segments;
} Reference;

/* The indexes (int) of at most `most` recordings that have segments, evenly spread. */
GArray *reference_sample(Reference reference, int most);

/* For each step, the median over the recordings that have it of its summed time; else 0. */
double *reference_step_times_new(Reference reference);
/* The summed time (double) of one step in each recording that has it. */
GArray *reference_times_of(Reference reference, int step);
