/* Where a sequence of visits breaks the task graph. */
#pragma once

#include "base/repetitions.h"
#include "review/rules.h"
#include "review/visits.h"

typedef enum {
    DEVIATION_SKIPPED,
    DEVIATION_OUT_OF_ORDER,
    DEVIATION_REPEATED,
    DEVIATION_UNKNOWN,
    DEVIATION_TOO_LONG,
    DEVIATION_TOO_SHORT,
    DEVIATION_WRONG_COUNT,
    DEVIATION_KINDS
} DeviationKind;

typedef struct {
    DeviationKind kind;
    int step;       /* -1 for unknown; for a wrong count, the loop's first */
    int first, end; /* rows; for a skipped step, where it was due */
    /* Out of order: the step on whose wrong side it came. Skipped: that before the gap, or -1. */
    int other;
    bool early;  /* out of order: it came before `other` */
    double odds; /* their logarithm; at first, the confidence of its visit */
    double time; /* seconds that the step took, for too long and too short */
    int count;   /* of the loop, for a wrong count */
} Deviation;

/* Of Deviation: steps skipped, out of order and repeated, in a recording of that many rows. Those
 * out of order are the fewest whose moving explains every broken rule. */
GArray *order_deviations_new(const GArray *visits, const Rules *rules, int rows);

/* Adds the loops that are done, but too few or too many times. The occurrences' times are rows. */
void count_deviations_add(GArray *deviations, const GArray *occurrences, const Rules *rules);
/* Of Occurrence: each run of rows with one step. */
GArray *occurrences_of_labelling(const Labelling *labelling, bool guesses);
