/* How a benchmark of planning cuts observations out of recordings, and which it trains on. */
#pragma once

#include "base/recording.h"

#include <stdint.h>

/* The choices of a "protocol" setting; the first is the usual one. */
#define PLAN_PROTOCOLS "pdpp|mgail"

typedef struct {
    const char *name;
    double seconds;       /* of an observation, unless the steps are short */
    bool straddles;       /* it is centred on a segment's boundary, and not inside the segment */
    double trained_share; /* of each task's recordings */
} PlanProtocol;

/* NULL for an unknown name. */
const PlanProtocol *plan_protocol_named(const char *name);

/* The seconds of an observation of steps like these. */
bool plan_protocol_span(const PlanProtocol *protocol, const Segments *segments, double *span,
                        GError **error);

/* The rows of a seeded share of each task's recordings. `segments` is sorted. Tasks come from
 * `recordings`; those that it lacks, or that name none, are one task. */
Segments *plan_protocol_training_rows(const PlanProtocol *protocol, const Segments *segments,
                                      const GPtrArray *recordings, uint64_t seed, GError **error);
