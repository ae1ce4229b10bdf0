/* Operations that only move values, as unrolled sequences need them. */
#pragma once

#include "nn/tape.h"

/* A copy of count columns. */
Node *nn_columns(Tape *tape, Node *x, int first, int count);
/* The rows of each part in turn. There is at least one part, and all have one width. */
Node *nn_stack(Tape *tape, Node *const *parts, int count);

/* The rest are constants: no gradient passes through them. */
Node *nn_detach(Tape *tape, const Node *x);
Node *nn_filled(Tape *tape, int rows, int cols, float value);
/* Row i has a 1 in column classes[i]. */
Node *nn_one_hot(Tape *tape, const int *classes, int rows, int cols);
/* Row i is row picks[i] of the source. Without picks, each is its first row. */
Node *nn_picked(Tape *tape, const Node *source, const int *picks, int rows);
