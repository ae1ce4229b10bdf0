#include "nn/layers.h"

#include <math.h>

Linear linear_declare(Parameters *parameters, const char *name, int inputs, int outputs) {
    float bound = 1 / sqrtf((float)inputs);
    Parameter weight = parameters_declare(parameters, name, "weight", inputs, outputs, bound);
    return (Linear){weight, parameters_declare(parameters, name, "bias", 1, outputs, bound)};
}

Node *linear_apply(Tape *tape, Linear layer, Node *x) {
    return nn_linear(tape, x, tape_parameter(tape, layer.weight), tape_parameter(tape, layer.bias));
}

Mlp mlp_declare(Parameters *parameters, const char *name, int layers, const int *widths) {
    Mlp mlp = {.layers = layers, .activation = nn_relu};
    for (int i = 0; i < layers; i++) {
        g_autofree char *layer_name = g_strdup_printf("%s.%d", name, i);
        mlp.linear[i] = linear_declare(parameters, layer_name, widths[i], widths[i + 1]);
    }
    return mlp;
}

Node *mlp_apply(Tape *tape, const Mlp *mlp, Node *x, Random *random) {
    for (int i = 0; i < mlp->layers - 1; i++) {
        x = mlp->activation(tape, linear_apply(tape, mlp->linear[i], x));
        x = nn_dropout(tape, x, mlp->dropout, random);
    }
    return linear_apply(tape, mlp->linear[mlp->layers - 1], x);
}
