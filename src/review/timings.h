/* How long each step takes in the demonstrations. */
#pragma once

#include "review/rules.h"

/* Sums over recordings, of the logarithm of the seconds that a step takes in each. */
typedef struct {
    double count, sum, squares;
    int once; /* recordings that do it in one go */
} Timing;

/* One for each step, and one more whose count is that of the recordings. */
Timing *timings_new(const Rules *rules);
/* Counts one more time, or with a weight of -1 one less. */
void timing_add(Timing *timing, double seconds, double weight);

double timing_usual(Timing timing);
/* By how many deviations a new time lies above the usual one; 0 when none is known. Times are
 * measured in samples, `rate` a second. */
double timing_excess(Timing timing, double seconds, double rate);
