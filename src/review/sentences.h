/* A deviation in plain words. */
#pragma once

#include "review/deviations.h"
#include "review/timings.h"

const char *deviation_kind_name(DeviationKind kind);

/* start and end are its seconds. */
char *deviation_sentence_new(const Deviation *deviation, const Rules *rules, const Timing *timings,
                             double start, double end, bool stated);
