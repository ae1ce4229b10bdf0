/* Both directions are matrix products with the large image's patches, one patch a row. Each is the
 * other's backward pass. */
#include "nn/convolution.h"

#include "math/linear.h"
#include "math/vectorise.h"
#include "nn/scattered_product.h"

#include <math.h>
#include <string.h>

enum { KERNEL = 4 };
/* A batch is always split this many ways, so that its sums do not depend on the threads. */
enum { SHARES = 4 };
static const float LEAK = 0.2F;

/* What a layer needs to work on one image at a time, which then stays in the cache.
 * A node keeps a frame and a slope for each share, one below the other. */
typedef struct {
    Convolution layer;
    int pixels;   /* of the small image, which has one for each patch */
    Matrix frame; /* the large image, with a border of one pixel and a spare line */
    Matrix slope; /* the gradient of the weights */
    /* Offsets. For each patch: of its corner in the frame, and of its pixel in the small image. */
    int *corners, *places;
    int *taps;        /* of each value of a patch, from its corner */
    int *weight_rows; /* of each row of the weights */
    /* The weights transposed, each line of the kernel apart and padded with zeros. */
    Matrix turned;
    int *turned_rows, *channels;
} Workspace;

static int *multiples_of(Tape *tape, int step, int count) {
    int *multiples = tape_alloc(tape, count * sizeof(int));
    for (int i = 0; multiples && i < count; i++)
        multiples[i] = i * step;
    return multiples;
}

/* Memory that runs out is noticed by the next tape_record. */
static Workspace workspace_of(Tape *tape, const Convolution *layer) {
    int half = layer->side / 2, large = layer->large_channels, small = layer->small_channels;
    int line = KERNEL * large;
    Workspace work = {*layer, half * half};
    work.frame = tape_matrix(tape, SHARES * (layer->side + 3), (layer->side + 2) * large);
    work.slope = tape_matrix(tape, SHARES * layer->weight.rows, small);
    work.turned = tape_matrix(tape, KERNEL * small,
                              (line + SCATTERED_COLS - 1) / SCATTERED_COLS * SCATTERED_COLS);
    work.turned_rows = multiples_of(tape, work.turned.cols, small);
    work.channels = multiples_of(tape, 1, small);
    work.weight_rows = multiples_of(tape, small, KERNEL * line);
    work.corners = tape_alloc(tape, work.pixels * sizeof(int));
    work.places = tape_alloc(tape, work.pixels * sizeof(int));
    work.taps = tape_alloc(tape, KERNEL * line * sizeof(int));
    if (!work.taps)
        return work;
    /* Column by column: a write that partly overlaps the one before it stalls the processor. */
    for (int p = 0; p < work.pixels; p++) {
        int x = p / half, y = p % half;
        work.corners[p] = 2 * (y * work.frame.cols + x * large);
        work.places[p] = (y * half + x) * small;
    }
    for (int k = 0; k < KERNEL * line; k++)
        work.taps[k] = k / line * work.frame.cols + k % line;
    return work;
}

static void clear(Matrix matrix) {
    memset(matrix.data, 0, matrix_size(matrix) * sizeof(float));
}

/* Line y of the large image, in the frame. */
static float *framed_line(const Workspace *work, int y) {
    return matrix_row(work->frame, y + 1) + work->layer.large_channels;
}

static void put_in_frame(const Workspace *work, const float *large) {
    int size = work->layer.side * work->layer.large_channels;
    clear(work->frame);
    for (int y = 0; y < work->layer.side; y++)
        memcpy(framed_line(work, y), large + y * size, size * sizeof(float));
}

/* small += the framed image's patches * weight */
static void shrink(const Workspace *work, Matrix weight, float *small) {
    scattered_product_add(
        &(ScatteredProduct){work->pixels, weight.rows, weight.cols, .out = {small, work->places},
                            .a = {work->frame.data, work->corners}, .a_columns = work->taps,
                            .b = {weight.data, work->weight_rows}});
}

/* slope += the framed image's patches, transposed, * small */
static void correlate(const Workspace *work, float *small) {
    Matrix slope = work->slope;
    scattered_product_add(&(ScatteredProduct){
        slope.rows, work->pixels, slope.cols, .out = {slope.data, work->weight_rows},
        .a = {work->frame.data, work->taps}, .a_columns = work->corners,
        .b = {small, work->places}});
}

static void turn_weights(const Workspace *work, Matrix weight) {
    int line = weight.rows / KERNEL;
    clear(work->turned);
    for (int k = 0; k < weight.rows; k++)
        for (int s = 0; s < weight.cols; s++)
            matrix_row(work->turned, k / line * weight.cols + s)[k % line] =
                matrix_row(weight, k)[s];
}

/* Each patch of large += small * the turned weights. */
static void enlarge(const Workspace *work, float *small, float *large) {
    int depth = work->layer.small_channels, size = work->layer.side * work->layer.large_channels;
    clear(work->frame);
    for (int y = 0; y < KERNEL; y++)
        scattered_product_add(
            &(ScatteredProduct){work->pixels, depth, work->turned.cols,
                                .out = {matrix_row(work->frame, y), work->corners},
                                .a = {small, work->places}, .a_columns = work->channels,
                                .b = {matrix_row(work->turned, y * depth), work->turned_rows}});
    for (int y = 0; y < work->layer.side; y++)
        vector_add_scaled(large + y * size, 1, framed_line(work, y), size);
}

/* out = in where the gate is positive, and a part of it elsewhere. A comparison would keep the
 * compiler from vectorising this. */
ALSO_FOR_AVX2 static void leak(float *out, const float *in, const float *gate, size_t size) {
#pragma omp simd
    for (size_t i = 0; i < size; i++)
        out[i] = in[i] * ((1 + LEAK) / 2 + copysignf((1 - LEAK) / 2, gate[i]));
}

static Node *record(Tape *tape, const Convolution *layer, Node *x, int side, Backward backward) {
    Node *weight = tape_parameter(tape, layer->weight), *bias = tape_parameter(tape, layer->bias);
    Workspace work = workspace_of(tape, layer);
    int channels = layer->bias.cols;
    Node *y = x ? tape_record(tape, x->value.rows, side * side * channels, backward, sizeof work, x,
                              weight, bias)
                : NULL;
    if (y)
        *(Workspace *)y->saved = work;
    return y;
}

/* It sums the images into the first one's gradient, so it comes last. */
static void bias_backward(const Node *y) {
    Matrix bias = y->in[2]->grad;
    if (!bias.data)
        return;
    for (int i = 1; i < y->grad.rows; i++)
        vector_add_scaled(y->grad.data, 1, matrix_row(y->grad, i), y->grad.cols);
    for (int j = 0; j < y->grad.cols; j++)
        bias.data[j % bias.cols] += y->grad.data[j];
}

typedef void (*ImagePass)(const Workspace *work, const Node *y, int image);

static Matrix share_of(Matrix all, int share) {
    return matrix_rows(all, share * (all.rows / SHARES), all.rows / SHARES);
}

static void pass_over_images(const Node *y, ImagePass pass) {
    const Workspace *all = y->saved;
#pragma omp parallel for num_threads(CLAMP(all->layer.threads, 1, SHARES))
    for (int share = 0; share < SHARES; share++) {
        Workspace work = *all;
        work.frame = share_of(all->frame, share);
        work.slope = share_of(all->slope, share);
        for (int i = share * y->value.rows / SHARES; i < (share + 1) * y->value.rows / SHARES; i++)
            pass(&work, y, i);
    }
}

static void pass_backward(const Node *y, ImagePass pass) {
    Matrix slopes = ((const Workspace *)y->saved)->slope, grad = y->in[1]->grad;
    clear(slopes);
    pass_over_images(y, pass);
    for (int share = 0; grad.data && share < SHARES; share++)
        vector_add_scaled(grad.data, 1, share_of(slopes, share).data, (int)matrix_size(grad));
    bias_backward(y);
}

static void start_from_bias(const Node *y, int image) {
    Matrix bias = y->in[2]->value;
    float *values = matrix_row(y->value, image);
    memcpy(values, bias.data, bias.cols * sizeof(float));
    for (int done = bias.cols; done < y->value.cols; done *= 2)
        memcpy(values + done, values, MIN(done, y->value.cols - done) * sizeof(float));
}

/* results are the values or their gradients. */
static void activate(const Workspace *work, const Node *y, Matrix results, int image) {
    float *row = matrix_row(results, image);
    if (work->layer.leaky)
        leak(row, row, matrix_row(y->value, image), results.cols);
}

static void convolve(const Workspace *work, const Node *y, int image) {
    start_from_bias(y, image);
    put_in_frame(work, matrix_row(y->in[0]->value, image));
    shrink(work, y->in[1]->value, matrix_row(y->value, image));
    activate(work, y, y->value, image);
}

static void convolve_backward(const Workspace *work, const Node *y, int image) {
    const Node *x = y->in[0];
    activate(work, y, y->grad, image);
    if (x->grad.data)
        enlarge(work, matrix_row(y->grad, image), matrix_row(x->grad, image));
    put_in_frame(work, matrix_row(x->value, image));
    correlate(work, matrix_row(y->grad, image));
}

static void convolution_backward(const Node *y) {
    turn_weights(y->saved, y->in[1]->value);
    pass_backward(y, convolve_backward);
}

Node *convolution_apply(Tape *tape, const Convolution *layer, Node *large) {
    Node *y = record(tape, layer, large, layer->side / 2, convolution_backward);
    if (y)
        pass_over_images(y, convolve);
    return y;
}

static void spread(const Workspace *work, const Node *y, int image) {
    start_from_bias(y, image);
    enlarge(work, matrix_row(y->in[0]->value, image), matrix_row(y->value, image));
    activate(work, y, y->value, image);
}

static void spread_backward(const Workspace *work, const Node *y, int image) {
    const Node *x = y->in[0];
    activate(work, y, y->grad, image);
    put_in_frame(work, matrix_row(y->grad, image));
    if (x->grad.data)
        shrink(work, y->in[1]->value, matrix_row(x->grad, image));
    correlate(work, matrix_row(x->value, image));
}

static void transposed_backward(const Node *y) {
    pass_backward(y, spread_backward);
}

Node *transposed_convolution_apply(Tape *tape, const Convolution *layer, Node *small) {
    Node *y = record(tape, layer, small, layer->side, transposed_backward);
    if (y) {
        turn_weights(y->saved, y->in[1]->value);
        pass_over_images(y, spread);
    }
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
    leak(y->grad.data, y->grad.data, y->value.data, matrix_size(y->value));
    for (int i = 0; i < y->grad.rows; i++)
        vector_add_scaled(matrix_row(y->in[0]->grad, i), 1, matrix_row(y->grad, i), y->grad.cols);
}

Node *nn_leaky_relu(Tape *tape, Node *x) {
    Node *y =
        x ? tape_record(tape, x->value.rows, x->value.cols, leaky_relu_backward, 0, x, NULL, NULL)
          : NULL;
    if (y)
        leak(y->value.data, x->value.data, x->value.data, matrix_size(y->value));
    return y;
}
