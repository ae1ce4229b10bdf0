/* Everything that may be wrong with a recording, each with the log odds that it is. */
#pragma once

#include "review/deviations.h"
#include "review/reading.h"
#include "review/timings.h"

/* Of Deviation. Each step that is not optional is there as skipped. The recording has `rate` rows a
 * second. */
GArray *suspects_new(const Reading *reading, const Rules *rules, const Timing *timings,
                     double rate);

/* False where it departs only from what few demonstrations show, and the user has not confirmed. */
bool deviation_breaks_rule(const Deviation *deviation, const Rules *rules, const Timing *timings);

/* The log odds of a time that is so many deviations from the usual one, and of a strange Stretch.
 */
double odds_of_time(double excess);
double odds_of_strange(double weight);
