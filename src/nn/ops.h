/* Operations on a tape. A row is a sample. Shapes must fit: they are not checked. */
#pragma once

#include "nn/tape.h"

/* x * weight + bias, where weight is inputs x outputs and bias is one row or NULL. */
Node *nn_linear(Tape *tape, Node *x, Node *weight, Node *bias);
/* The dot product of each row of a with each row of b. */
Node *nn_dots(Tape *tape, Node *a, Node *b);

typedef Node *(*Activation)(Tape *tape, Node *x);
Node *nn_relu(Tape *tape, Node *x);
Node *nn_tanh(Tape *tape, Node *x);
Node *nn_sigmoid(Tape *tape, Node *x);

/* Element by element, on equal shapes. */
Node *nn_add(Tape *tape, Node *a, Node *b);
Node *nn_add_scaled(Tape *tape, Node *a, float scale, Node *b); /* a + scale * b */
Node *nn_multiply(Tape *tape, Node *a, Node *b);
Node *nn_scale(Tape *tape, Node *x, float scale);

/* a's columns, then b's. */
Node *nn_concat(Tape *tape, Node *a, Node *b);
/* A view of count rows. */
Node *nn_rows(Tape *tape, Node *x, int first, int count);

/* Zeroes that share of the values and scales up the rest. Without a generator it is x itself. */
Node *nn_dropout(Tape *tape, Node *x, float share, Random *random);
/* Each row at length 1. */
Node *nn_normalise_rows(Tape *tape, Node *x);

/* Losses are 1 x 1. The two cross-entropies take the softmax of each row of scores, and average
 * over rows: against one class a row, or against a row of weights that need not sum to 1. */
Node *nn_cross_entropy(Tape *tape, Node *scores, const int *classes);
Node *nn_soft_cross_entropy(Tape *tape, Node *scores, Matrix targets);
/* The mean over all elements. */
Node *nn_squared_error(Tape *tape, Node *a, Node *b);

/* A loss of x whose gradient is cheapest to find along with its value. The caller adds to the
 * value and to the slope, which has x's shape; both start at zero. */
Node *nn_loss(Tape *tape, Node *x, Matrix *slope);
