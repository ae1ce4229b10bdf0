/* What makes a recording a poor demonstration. docs/robots.md has the kinds. */
#pragma once

#include "base/limits.h"
#include "review/course.h"

typedef struct {
    const Pace *pace;
    const Tensors *reducer;
    const json_t *streams; /* the recipe's list, or NULL */
    int count;             /* of streams */
    /* In the usual recording. */
    double idle, jump, effort, likeness;
    double flicker[LIMIT_STREAMS], still[LIMIT_STREAMS], lag_gain[LIMIT_STREAMS];
    bool expected[LIMIT_STREAMS]; /* some recording that is judged has it */
    int lag[LIMIT_STREAMS];
    Matrix lag_weights[LIMIT_STREAMS];
    const char *task; /* that most of them name, or NULL */
} Curator;

/* It borrows everything. */
bool curator_prepare(Curator *curator, const Pace *pace, const Tensors *reducer,
                     const json_t *streams, const GPtrArray *judged, GError **error);
void curator_clear(Curator *curator);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Curator, curator_clear)

/* {"recording", "score", "keep", "reasons": [text], "findings": [{"kind", "start", "end",
 * "stream", "severity"}], "progress"}. May be called from several threads. */
json_t *curator_judge(const Curator *curator, const Recording *recording, SegmentRun run,
                      GError **error);
