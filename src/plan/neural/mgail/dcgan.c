#include "plan/neural/mgail/dcgan.h"

#include "plan/observation.h"

/* An eighth of DCGAN's own widths, which is about a sixtieth of its work. */
static const int CHANNELS[DCGAN_LAYERS + 1] = {3, 8, 16, 32, 64};
/* Adam moves every weight by the same amount, so the layer after so wide a code would overshoot. */
static const float CODE_SCALE = 0.35F;

Dcgan dcgan_declare(Parameters *parameters) {
    Dcgan dcgan;
    for (int i = 0; i < DCGAN_LAYERS; i++) {
        g_autofree char *down = g_strdup_printf("context.down.%d", i);
        g_autofree char *up = g_strdup_printf("context.up.%d", i);
        int side = OBSERVATION_SIDE >> i;
        dcgan.down[i] = convolution_declare(parameters, down, side, CHANNELS[i], CHANNELS[i + 1]);
        dcgan.up[i] =
            transposed_convolution_declare(parameters, up, side, CHANNELS[i], CHANNELS[i + 1]);
        dcgan.down[i].leaky = true;
        dcgan.up[i].leaky = i > 0;
    }
    return dcgan;
}

void dcgan_use_threads(Dcgan *dcgan, int threads) {
    for (int i = 0; i < DCGAN_LAYERS; i++)
        dcgan->down[i].threads = dcgan->up[i].threads = threads;
}

Node *dcgan_encode(Tape *tape, const Dcgan *dcgan, Node *pictures) {
    Node *x = pictures;
    for (int i = 0; i < DCGAN_LAYERS; i++)
        x = convolution_apply(tape, &dcgan->down[i], x);
    return nn_scale(tape, x, CODE_SCALE);
}

Node *dcgan_decode(Tape *tape, const Dcgan *dcgan, Node *codes) {
    Node *x = nn_leaky_relu(tape, codes);
    for (int i = DCGAN_LAYERS - 1; i >= 0; i--)
        x = transposed_convolution_apply(tape, &dcgan->up[i], x);
    return x;
}
