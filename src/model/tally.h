/* The expected counts that the model is estimated from. A label is a step, or last, background. */
#pragma once

#include "base/matrix.h"

/* Views into one row of floats, so that tallies add and subtract as vectors. */
typedef struct {
    Matrix sums;  /* 2 labels x width: of cells' values; then of those times u (see Emissions) */
    float *cells; /* 2 labels: the sums of their weights; then of those times u squared */
    Matrix durations; /* labels x 3: segments, and the sums of their log length and its square */
    /* labels x labels: from a step to the next, over any pause. The last row is a recording's
     * start, and the last column its end. */
    Matrix transitions;
    float *pauses; /* one value: how many of the transitions had a pause */
} Tally;

static inline int tally_size(int labels, int width) {
    return labels * (2 * width + 2 + 3 + labels) + 1;
}

static inline Tally tally_at(float *row, int labels, int width) {
    Tally tally = {.sums = {2 * labels, width, row}};
    tally.cells = row + matrix_size(tally.sums);
    tally.durations = (Matrix){labels, 3, tally.cells + (size_t)2 * labels};
    tally.transitions = (Matrix){labels, labels, matrix_row(tally.durations, labels)};
    tally.pauses = matrix_row(tally.transitions, labels);
    return tally;
}

/* Adds a tally to one with other labels: becomes has the new label of each of its own. */
void tally_add_relabelled(Tally sum, Tally tally, const int *becomes);
