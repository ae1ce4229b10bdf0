/* The best path through a chain of states. */
#pragma once

#include "base/matrix.h"

/* Log weights, which need not be normalised. -INFINITY forbids a move. */
typedef struct {
    Matrix transition;  /* states x states: from the row's state to the column's */
    const float *start; /* for each state; NULL is all zeros */
    const float *end;   /* the same, for the last row */
} Chain;

/* scores is rows x states, in logs. path gets a state for each row; ties go to the lower state.
 * total, which may be NULL, gets the path's log weight: -INFINITY when all are forbidden. */
bool viterbi_path(Matrix scores, Chain chain, int *path, double *total, GError **error);
