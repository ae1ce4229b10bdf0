/* Gaussians with independent columns, one for each row. */
#pragma once

#include "nn/ops.h"

typedef struct {
    Node *mean, *log_variance;
} Gaussian;

/* It bounds the log-variances softly, so that no exponential overflows. */
Gaussian gaussian_around(Tape *tape, Node *mean, Node *log_variance);
/* The same from a layer's output, read as means and then log-variances. */
Gaussian gaussian_from_columns(Tape *tape, Node *x);

/* mean + deviation * noise: with standard normal noise, a sample that gradients pass through. */
Node *gaussian_sample(Tape *tape, Gaussian gaussian, Node *noise);

/* Losses, each the mean over all elements. */
/* The Kullback-Leibler divergence from the standard normal. */
Node *gaussian_divergence(Tape *tape, Gaussian gaussian);
/* Minus the log-density of x, without the constant log(2 pi) / 2. */
Node *gaussian_surprise(Tape *tape, Gaussian gaussian, Node *x);

/* The same for one row that needs no gradient, summed over its columns. */
float gaussian_row_surprise(Gaussian gaussian, int row, const float *x);
