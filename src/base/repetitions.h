/* Counting a loop in one recording. docs/methods/loops.md explains it. */
#pragma once

#include "base/loops.h"
#include "base/segments.h"

/* One stretch of a step. */
typedef struct {
    int step;
    double start, end;
    bool guess; /* and then it counts for less when it is brief */
} Occurrence;

/* Of Occurrence: the rows of the graph's steps. A guess that touches the user's row of the same
 * step is a part of it. */
GArray *occurrences_new(const TaskGraph *graph, SegmentRun run);

/* One time through a loop. */
typedef struct {
    int first, last; /* among the occurrences */
    double start, end;
} Repetition;

/* Of Repetition, in order; their number is the loop's count. Each has more than half of the loop's
 * steps, in its order. There is one as soon as any of those steps is there. */
GArray *loop_repetitions_new(const Loop *loop, const GArray *occurrences);

int loop_count(const TaskGraph *graph, const Loop *loop, SegmentRun run);

/* [{"recording", "counts": [for each loop], "repetitions": [for each loop, [[start, end]]]}] from
 * sorted segments; empty when there are no loops. */
json_t *loop_counts_to_json(const TaskGraph *graph, const Segments *segments);
