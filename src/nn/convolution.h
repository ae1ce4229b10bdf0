/* The convolutions of a DCGAN (Radford, Metz and Chintala, 2016): 4 x 4 kernels, stride 2 and
 * padding 1. A row is one square image, pixel after pixel, with a pixel's channels together. */
#pragma once

#include "nn/ops.h"

/* Between a large image of `side` pixels a side, a multiple of 4, and a small one of half that,
 * whose channels are a multiple of 8. */
typedef struct {
    int side, large_channels, small_channels;
    int threads;      /* that may work on a batch; one until changed */
    bool leaky;       /* whether the result passes through nn_leaky_relu; not until changed */
    Parameter weight; /* (kernel row, kernel column, large channel) x small channel */
    Parameter bias;   /* one for each channel of the result */
} Convolution;

/* From large to small. */
Convolution convolution_declare(Parameters *parameters, const char *name, int side,
                                int large_channels, int small_channels);
Node *convolution_apply(Tape *tape, const Convolution *layer, Node *large);

/* From small to large. */
Convolution transposed_convolution_declare(Parameters *parameters, const char *name, int side,
                                           int large_channels, int small_channels);
Node *transposed_convolution_apply(Tape *tape, const Convolution *layer, Node *small);

/* Negative values keep a fifth of their size. */
Node *nn_leaky_relu(Tape *tape, Node *x);
