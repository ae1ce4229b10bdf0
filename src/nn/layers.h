/* Layers: a few declared parameters, and the operations that use them. */
#pragma once

#include "nn/ops.h"

typedef struct {
    Parameter weight, bias;
} Linear;

/* Stored as "NAME.weight" and "NAME.bias". It starts as PyTorch's layer does. */
Linear linear_declare(Parameters *parameters, const char *name, int inputs, int outputs);
Node *linear_apply(Tape *tape, Linear layer, Node *x);

enum { MLP_MOST_LAYERS = 6 };

typedef struct {
    int layers;
    Linear linear[MLP_MOST_LAYERS];
    Activation activation; /* after each layer but the last; ReLU until changed */
    float dropout;         /* after each activation; 0 until changed */
} Mlp;

/* widths has layers + 1 numbers, the input's first. Stored as "NAME.0.weight" and so on. */
Mlp mlp_declare(Parameters *parameters, const char *name, int layers, const int *widths);
/* random drives dropout in training, and is otherwise NULL. */
Node *mlp_apply(Tape *tape, const Mlp *mlp, Node *x, Random *random);
