/* Stretches of a recording that are like no known step. */
#pragma once

#include "model/decode.h"

typedef struct {
    int first, end; /* rows */
    float weight;   /* how unlike its rows are, summed, in steps of average length */
} Stretch;

/* Of Stretch, in order: each run of the recording's rows that is, taken together, unlike the steps
 * that it was given. Foreign rows are wholly unlike them. */
GArray *strange_stretches_new(const Decoding *decoding, const StepModel *model, int rows);
