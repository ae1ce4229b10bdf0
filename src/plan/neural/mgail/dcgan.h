/* DCGAN's encoder and decoder, between an observation's picture and a 4 x 4 map. */
#pragma once

#include "nn/convolution.h"

enum { DCGAN_LAYERS = 4, DCGAN_CODE = 4 * 4 * 64 };

typedef struct {
    Convolution down[DCGAN_LAYERS], up[DCGAN_LAYERS];
} Dcgan;

Dcgan dcgan_declare(Parameters *parameters);
void dcgan_use_threads(Dcgan *dcgan, int threads);
/* Rows of OBSERVATION_PIXELS to rows of DCGAN_CODE, and back. */
Node *dcgan_encode(Tape *tape, const Dcgan *dcgan, Node *pictures);
Node *dcgan_decode(Tape *tape, const Dcgan *dcgan, Node *codes);
