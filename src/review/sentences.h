/* A deviation in plain words. */
#pragma once

#include "review/deviations.h"
#include "review/timings.h"

const char *deviation_kind_name(DeviationKind kind);

/* Live, a skipped step's `other` is the one that has begun without it, or -1. */
typedef enum { SAID_UNSURE, SAID_STATED, SAID_LIVE } Saying;

/* start and end are its seconds. */
char *deviation_sentence_new(const Deviation *deviation, const Rules *rules, const Timing *timings,
                             double start, double end, Saying saying);
