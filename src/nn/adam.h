/* The Adam optimiser (Kingma and Ba, 2015), with PyTorch's defaults. */
#pragma once

#include "nn/parameters.h"

typedef struct {
    /* These may be changed between steps. */
    float rate;
    float weight_decay; /* this times each value is added to its gradient; 0 until changed */
    float beta1, beta2;

    Parameters *parameters;
    int steps;
    float *mean, *square;
} Adam;

Adam *adam_new(Parameters *parameters, float rate, GError **error);
void adam_free(Adam *adam);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Adam, adam_free)

/* Moves the parameters against the gradient, and zeroes it for the next step. */
void adam_step(Adam *adam, float *gradient);
