/* What new recordings are compared with: a procedure's demonstrations, and their steps. */
#pragma once

#include "base/graph.h"
#include "base/recording.h"
#include "base/tensors.h"

/* It borrows everything. Recordings have their reduced features, and segments are sorted. */
typedef struct {
    const TaskGraph *graph;
    const GPtrArray *recordings;
    const Segments *segments;
    bool edges_confirmed;   /* by the user, so that they are more than observed */
    const Tensors *reducer; /* may be NULL where no recording is followed backwards */
} Reference;

/* The indexes (int) of at most `most` recordings that have segments, evenly spread. */
GArray *reference_sample(Reference reference, int most);

/* Whether the user says so, in its column "faulty". */
bool recording_is_faulty(const Recording *recording);
/* The segments of the others; all of them, if that leaves none. */
Segments *reference_sound_segments_new(Reference reference, GError **error);
