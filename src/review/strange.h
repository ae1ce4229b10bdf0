/* Stretches of a recording that are like no known step. */
#pragma once

#include "model/decode.h"

typedef struct {
    int first, end; /* rows */
    float weight;   /* how unlike its rows are, summed, in steps of average length */
} Stretch;

/* At this weight the odds are even that a stretch is no part of the task. */
#define STRANGE_WEIGHT 0.5F

/* Of Stretch, in order: each run of the recording's rows that is, taken together, unlike the steps
 * that it was given. Foreign rows are wholly unlike them. */
GArray *strange_stretches_new(const Decoding *decoding, const StepModel *model, int rows);
