/* Stretches of a recording that are like no known step. */
#pragma once

#include "review/evidence.h"

typedef struct {
    int first, end; /* rows */
    float weight;   /* how unlike its rows are, summed, in usual segments */
} Stretch;

/* Of Stretch, in order: each run of rows that is, taken together, unlike every class. */
GArray *strange_stretches_new(const Evidence *evidence, const Rules *rules);
