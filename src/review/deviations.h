/* Where a sequence of visits breaks the task graph. */
#pragma once

#include "review/rules.h"
#include "review/visits.h"

typedef enum {
    DEVIATION_SKIPPED,
    DEVIATION_OUT_OF_ORDER,
    DEVIATION_REPEATED,
    DEVIATION_UNKNOWN,
    DEVIATION_TOO_LONG,
    DEVIATION_TOO_SHORT,
} DeviationKind;

typedef struct {
    DeviationKind kind;
    int step;       /* -1 for unknown */
    int first, end; /* rows; for a skipped step, where it was due */
    /* Out of order: the step on whose wrong side it came. Skipped: the one before the gap, or -1.
     */
    int other;
    bool early; /* out of order: it came before `other` */
    double confidence;
    double time; /* seconds that the step took, for too long and too short */
} Deviation;

/* Of Deviation: steps skipped, out of order and repeated, in a recording of that many rows. Those
 * out of order are the fewest whose moving explains every broken rule. */
GArray *order_deviations_new(const GArray *visits, const Rules *rules, int rows);
