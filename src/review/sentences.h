/* A deviation in plain words. */
#pragma once

#include "review/deviations.h"

const char *deviation_kind_name(DeviationKind kind);

/* start and end are its seconds, and usual is the step's usual seconds. */
char *deviation_sentence_new(const Deviation *deviation, Reference reference, double start,
                             double end, double usual);
