/* Both directions are matrix products with an image's patches, one patch a row. Each is the
 * other's backward pass. */
#include "nn/convolution.h"

#include "math/linear.h"

#include <math.h>
#include <string.h>

enum { KERNEL = 4 };
static const float LEAK = 0.2F;

/* A layer, and room for the patches of one image, which then stay in the cache. */
typedef struct {
    Convolution layer;
    Matrix patches;
} Workspace;

typedef enum { CUT, PASTE } Direction;

/* CUT copies the image into the patches, and PASTE adds the patches to the image. */
static void move_patches(const Workspace *work, float *image, Direction direction) {
    int side = work->layer.side, channels = work->layer.large_channels;
    if (direction == CUT)
        memset(work->patches.data, 0, matrix_size(work->patches) * sizeof(float));
    for (int p = 0; p < work->patches.rows; p++) {
        int top = 2 * (p / (side / 2)) - 1, left = 2 * (p % (side / 2)) - 1;
        int first = MAX(left, 0), count = (MIN(left + KERNEL, side) - first) * channels;
        for (int y = MAX(top, 0); y < MIN(top + KERNEL, side); y++) {
            float *pixels = image + (y * side + first) * channels;
            float *patch =
                matrix_row(work->patches, p) + ((y - top) * KERNEL + first - left) * channels;
            if (direction == CUT)
                memcpy(patch, pixels, count * sizeof(float));
            else
                vector_add_scaled(pixels, 1, patch, count);
        }
    }
}

/* One image of a batch, as pixels x channels. */
static Matrix image_of(Matrix batch, int index, int channels) {
    return (Matrix){batch.cols / channels, channels, matrix_row(batch, index)};
}

static void enlarge(const Workspace *work, Matrix small, Matrix weight, float *large) {
    matrix_multiply(work->patches, 1, small, AS_IS, weight, TRANSPOSED, 0);
    move_patches(work, large, PASTE);
}

/* Records a batch of images that hold only the bias so far. */
static Node *record_biased(Tape *tape, const Convolution *layer, Node *x, int side,
                           Backward backward) {
    Node *weight = tape_parameter(tape, layer->weight), *bias = tape_parameter(tape, layer->bias);
    Matrix patches = tape_matrix(tape, layer->side * layer->side / 4, layer->weight.rows);
    int channels = layer->bias.cols;
    Node *y = x ? tape_record(tape, x->value.rows, side * side * channels, backward,
                              sizeof(Workspace), x, weight, bias)
                : NULL;
    if (!y)
        return NULL;
    *(Workspace *)y->saved = (Workspace){*layer, patches};
    for (int j = 0; j < y->value.cols; j++)
        y->value.data[j] = bias->value.data[j % channels];
    for (int i = 1; i < y->value.rows; i++)
        memcpy(matrix_row(y->value, i), y->value.data, y->value.cols * sizeof(float));
    return y;
}

static void bias_backward(const Node *y) {
    Matrix bias = y->in[2]->grad;
    for (size_t i = 0; bias.data && i < matrix_size(y->grad); i += bias.cols)
        for (int c = 0; c < bias.cols; c++)
            bias.data[c] += y->grad.data[i + c];
}

static void convolution_backward(const Node *y) {
    const Workspace *work = y->saved;
    const Node *x = y->in[0], *weight = y->in[1];
    for (int i = 0; i < y->grad.rows; i++) {
        Matrix grad = image_of(y->grad, i, work->layer.small_channels);
        if (x->grad.data)
            enlarge(work, grad, weight->value, matrix_row(x->grad, i));
        if (weight->grad.data) {
            move_patches(work, matrix_row(x->value, i), CUT);
            matrix_multiply(weight->grad, 1, work->patches, TRANSPOSED, grad, AS_IS, 1);
        }
    }
    bias_backward(y);
}

Node *convolution_apply(Tape *tape, const Convolution *layer, Node *large) {
    Node *y = record_biased(tape, layer, large, layer->side / 2, convolution_backward);
    for (int i = 0; y && i < y->value.rows; i++) {
        const Workspace *work = y->saved;
        move_patches(work, matrix_row(large->value, i), CUT);
        matrix_multiply(image_of(y->value, i, layer->small_channels), 1, work->patches, AS_IS,
                        y->in[1]->value, AS_IS, 1);
    }
    return y;
}

static void transposed_backward(const Node *y) {
    const Workspace *work = y->saved;
    const Node *x = y->in[0], *weight = y->in[1];
    int channels = work->layer.small_channels;
    for (int i = 0; i < y->grad.rows; i++) {
        move_patches(work, matrix_row(y->grad, i), CUT);
        if (x->grad.data)
            matrix_multiply(image_of(x->grad, i, channels), 1, work->patches, AS_IS, weight->value,
                            AS_IS, 1);
        if (weight->grad.data)
            matrix_multiply(weight->grad, 1, work->patches, TRANSPOSED,
                            image_of(x->value, i, channels), AS_IS, 1);
    }
    bias_backward(y);
}

Node *transposed_convolution_apply(Tape *tape, const Convolution *layer, Node *small) {
    Node *y = record_biased(tape, layer, small, layer->side, transposed_backward);
    for (int i = 0; y && i < y->value.rows; i++)
        enlarge(y->saved, image_of(small->value, i, layer->small_channels), y->in[1]->value,
                matrix_row(y->value, i));
    return y;
}

/* He's bound for that many terms in a sum keeps the signal's size without batch normalisation. */
static Convolution declare(Parameters *parameters, const char *name, Convolution layer, int terms,
                           int result_channels) {
    layer.weight =
        parameters_declare(parameters, name, "weight", KERNEL * KERNEL * layer.large_channels,
                           layer.small_channels, sqrtf(6 / (float)terms));
    layer.bias = parameters_declare(parameters, name, "bias", 1, result_channels, 0);
    return layer;
}

Convolution convolution_declare(Parameters *parameters, const char *name, int side,
                                int large_channels, int small_channels) {
    return declare(parameters, name, (Convolution){side, large_channels, small_channels},
                   KERNEL * KERNEL * large_channels, small_channels);
}

Convolution transposed_convolution_declare(Parameters *parameters, const char *name, int side,
                                           int large_channels, int small_channels) {
    return declare(parameters, name, (Convolution){side, large_channels, small_channels},
                   KERNEL * KERNEL / 4 * small_channels, large_channels);
}

static void leaky_relu_backward(const Node *y) {
    for (size_t i = 0; i < matrix_size(y->value); i++)
        y->in[0]->grad.data[i] +=
            y->grad.data[i] * (LEAK + (1 - LEAK) * (float)(y->value.data[i] > 0));
}

Node *nn_leaky_relu(Tape *tape, Node *x) {
    Node *y =
        x ? tape_record(tape, x->value.rows, x->value.cols, leaky_relu_backward, 0, x, NULL, NULL)
          : NULL;
    for (size_t i = 0; y && i < matrix_size(y->value); i++)
        y->value.data[i] = MAX(x->value.data[i], LEAK * x->value.data[i]);
    return y;
}
