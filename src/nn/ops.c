#include "nn/ops.h"

#include "math/linear.h"
#include "math/vectorise.h"

#include <math.h>
#include <string.h>

/* Below this length a row has no direction, and is left short. */
static const float LEAST_LENGTH = 1e-6F;

/* Does nothing for a node that needs no gradient. */
static void add_to_grad(const Node *node, float scale, const float *values) {
    for (size_t i = 0; i < matrix_size(node->grad); i++)
        node->grad.data[i] += scale * values[i];
}

static void add_product_to_grad(const Node *node, const float *a, const float *b) {
    for (size_t i = 0; i < matrix_size(node->grad); i++)
        node->grad.data[i] += a[i] * b[i];
}

static Node *record_like(Tape *tape, Node *a, Node *b, Backward backward, size_t saved_bytes) {
    return a ? tape_record(tape, a->value.rows, a->value.cols, backward, saved_bytes, a, b, NULL)
             : NULL;
}

static void linear_backward(const Node *y) {
    const Node *x = y->in[0], *weight = y->in[1], *bias = y->in[2];
    if (x->grad.data)
        matrix_multiply(x->grad, 1, y->grad, AS_IS, weight->value, TRANSPOSED, 1);
    if (weight->grad.data)
        matrix_multiply(weight->grad, 1, x->value, TRANSPOSED, y->grad, AS_IS, 1);
    for (int i = 0; bias && i < y->grad.rows; i++)
        add_to_grad(bias, 1, matrix_row(y->grad, i));
}

Node *nn_linear(Tape *tape, Node *x, Node *weight, Node *bias) {
    if (!x || !weight)
        return NULL;
    Node *y =
        tape_record(tape, x->value.rows, weight->value.cols, linear_backward, 0, x, weight, bias);
    if (!y)
        return NULL;
    for (int i = 0; bias && i < y->value.rows; i++)
        memcpy(matrix_row(y->value, i), bias->value.data, y->value.cols * sizeof(float));
    matrix_multiply(y->value, 1, x->value, AS_IS, weight->value, AS_IS, bias ? 1 : 0);
    return y;
}

static void dots_backward(const Node *y) {
    const Node *a = y->in[0], *b = y->in[1];
    if (a->grad.data)
        matrix_multiply(a->grad, 1, y->grad, AS_IS, b->value, AS_IS, 1);
    if (b->grad.data)
        matrix_multiply(b->grad, 1, y->grad, TRANSPOSED, a->value, AS_IS, 1);
}

Node *nn_dots(Tape *tape, Node *a, Node *b) {
    if (!a || !b)
        return NULL;
    Node *y = tape_record(tape, a->value.rows, b->value.rows, dots_backward, 0, a, b, NULL);
    if (y)
        matrix_multiply(y->value, 1, a->value, AS_IS, b->value, TRANSPOSED, 0);
    return y;
}

static void relu_backward(const Node *y) {
    for (size_t i = 0; i < matrix_size(y->value); i++) {
        float grad = y->grad.data[i];
        y->grad.data[i] = y->value.data[i] > 0 ? grad : 0;
    }
    add_to_grad(y->in[0], 1, y->grad.data);
}

Node *nn_relu(Tape *tape, Node *x) {
    Node *y = record_like(tape, x, NULL, relu_backward, 0);
    if (!y)
        return NULL;
    size_t size = matrix_size(y->value);
    const float *in = x->value.data;
    float *out = y->value.data;
#pragma omp simd
    for (size_t i = 0; i < size; i++)
        out[i] = in[i] > 0 ? in[i] : 0;
    return y;
}

static void tanh_backward(const Node *y) {
    const float *value = y->value.data;
    for (size_t i = 0; i < matrix_size(y->value); i++)
        y->in[0]->grad.data[i] += y->grad.data[i] * (1 - value[i] * value[i]);
}

Node *nn_tanh(Tape *tape, Node *x) {
    Node *y = record_like(tape, x, NULL, tanh_backward, 0);
    for (size_t i = 0; y && i < matrix_size(y->value); i++)
        y->value.data[i] = 1 - 2 / (1 + expf(2 * x->value.data[i])); /* faster than tanhf */
    return y;
}

static void sigmoid_backward(const Node *y) {
    const float *value = y->value.data;
    for (size_t i = 0; i < matrix_size(y->value); i++)
        y->in[0]->grad.data[i] += y->grad.data[i] * value[i] * (1 - value[i]);
}

Node *nn_sigmoid(Tape *tape, Node *x) {
    Node *y = record_like(tape, x, NULL, sigmoid_backward, 0);
    for (size_t i = 0; y && i < matrix_size(y->value); i++)
        y->value.data[i] = 1 / (1 + expf(-x->value.data[i]));
    return y;
}

static void add_scaled_backward(const Node *y) {
    add_to_grad(y->in[0], 1, y->grad.data);
    add_to_grad(y->in[1], *(const float *)y->saved, y->grad.data);
}

Node *nn_add_scaled(Tape *tape, Node *a, float scale, Node *b) {
    Node *y = record_like(tape, a, b, add_scaled_backward, sizeof scale);
    if (!y)
        return NULL;
    *(float *)y->saved = scale;
    for (size_t i = 0; i < matrix_size(y->value); i++)
        y->value.data[i] = a->value.data[i] + scale * b->value.data[i];
    return y;
}

Node *nn_add(Tape *tape, Node *a, Node *b) {
    return nn_add_scaled(tape, a, 1, b);
}

static void multiply_backward(const Node *y) {
    add_product_to_grad(y->in[0], y->grad.data, y->in[1]->value.data);
    add_product_to_grad(y->in[1], y->grad.data, y->in[0]->value.data);
}

Node *nn_multiply(Tape *tape, Node *a, Node *b) {
    Node *y = record_like(tape, a, b, multiply_backward, 0);
    for (size_t i = 0; y && i < matrix_size(y->value); i++)
        y->value.data[i] = a->value.data[i] * b->value.data[i];
    return y;
}

static void scale_backward(const Node *y) {
    add_to_grad(y->in[0], *(const float *)y->saved, y->grad.data);
}

Node *nn_scale(Tape *tape, Node *x, float scale) {
    Node *y = record_like(tape, x, NULL, scale_backward, sizeof scale);
    if (!y)
        return NULL;
    *(float *)y->saved = scale;
    for (size_t i = 0; i < matrix_size(y->value); i++)
        y->value.data[i] = scale * x->value.data[i];
    return y;
}

static void concat_backward(const Node *y) {
    Matrix a = y->in[0]->grad, b = y->in[1]->grad;
    for (int i = 0; i < a.rows; i++)
        vector_add_scaled(matrix_row(a, i), 1, matrix_row(y->grad, i), a.cols);
    for (int i = 0; i < b.rows; i++)
        vector_add_scaled(matrix_row(b, i), 1, matrix_row(y->grad, i + 1) - b.cols, b.cols);
}

Node *nn_concat(Tape *tape, Node *a, Node *b) {
    if (!a || !b)
        return NULL;
    int left = a->value.cols, right = b->value.cols;
    Node *y = tape_record(tape, a->value.rows, left + right, concat_backward, 0, a, b, NULL);
    for (int i = 0; y && i < y->value.rows; i++) {
        memcpy(matrix_row(y->value, i), matrix_row(a->value, i), left * sizeof(float));
        memcpy(matrix_row(y->value, i) + left, matrix_row(b->value, i), right * sizeof(float));
    }
    return y;
}

/* The view shares x's grad too, so it needs no backward function. */
Node *nn_rows(Tape *tape, Node *x, int first, int count) {
    Node *y = x ? tape_constant(tape, matrix_rows(x->value, first, count)) : NULL;
    if (y && x->grad.data)
        y->grad = matrix_rows(x->grad, first, count);
    return y;
}

/* A value is kept when its draw is at least least_kept. */
typedef struct {
    float scale;
    uint16_t least_kept, draws[];
} Mask;

ALSO_FOR_AVX2 static void add_masked(Matrix sum, const Mask *mask, const float *values) {
    size_t size = matrix_size(sum);
    float scale = mask->scale;
    int least_kept = mask->least_kept;
#pragma omp simd
    for (size_t i = 0; i < size; i++) {
        /* The sign bit: from a comparison, GCC makes a branch. */
        int kept = (int)((unsigned)(least_kept - 1 - mask->draws[i]) >> 31);
        sum.data[i] += (float)kept * scale * values[i];
    }
}

static void dropout_backward(const Node *y) {
    add_masked(y->in[0]->grad, y->saved, y->grad.data);
}

Node *nn_dropout(Tape *tape, Node *x, float share, Random *random) {
    if (!x || !random || share <= 0)
        return x;
    size_t size = matrix_size(x->value);
    Node *y =
        record_like(tape, x, NULL, dropout_backward, sizeof(Mask) + (size + 3) * sizeof(uint16_t));
    if (!y)
        return NULL;
    Mask *mask = y->saved;
    mask->scale = 1 / (1 - share);
    mask->least_kept = (uint16_t)(share * (UINT16_MAX + 1));
    for (size_t i = 0; i < size; i += 4) {
        uint64_t bits = random_bits(random); /* one draw serves four values */
        memcpy(mask->draws + i, &bits, sizeof bits);
    }
    memset(y->value.data, 0, size * sizeof(float));
    add_masked(y->value, mask, x->value.data);
    return y;
}

static void normalise_rows_backward(const Node *y) {
    const float *lengths = y->saved;
    int size = y->value.cols;
    for (int i = 0; i < y->value.rows; i++) {
        const float *unit = matrix_row(y->value, i), *grad = matrix_row(y->grad, i);
        float *result = matrix_row(y->in[0]->grad, i);
        vector_add_scaled(result, 1 / lengths[i], grad, size);
        vector_add_scaled(result, -vector_dot(unit, grad, size) / lengths[i], unit, size);
    }
}

Node *nn_normalise_rows(Tape *tape, Node *x) {
    Node *y =
        record_like(tape, x, NULL, normalise_rows_backward, x ? x->value.rows * sizeof(float) : 0);
    for (int i = 0; y && i < y->value.rows; i++) {
        const float *row = matrix_row(x->value, i);
        float length = fmaxf(sqrtf(vector_dot(row, row, x->value.cols)), LEAST_LENGTH);
        ((float *)y->saved)[i] = length;
        for (int j = 0; j < x->value.cols; j++)
            matrix_row(y->value, i)[j] = row[j] / length;
    }
    return y;
}

static void loss_backward(const Node *y) {
    add_to_grad(y->in[0], y->grad.data[0], y->saved);
}

Node *nn_loss(Tape *tape, Node *x, Matrix *slope) {
    if (!x)
        return NULL;
    size_t bytes = matrix_size(x->value) * sizeof(float);
    Node *y = tape_record(tape, 1, 1, loss_backward, bytes, x, NULL, NULL);
    if (y) {
        y->value.data[0] = 0;
        *slope = (Matrix){x->value.rows, x->value.cols, memset(y->saved, 0, bytes)};
    }
    return y;
}

/* Writes the softmax times scale, and returns the log of the sum of exponentials. */
static float scaled_softmax(float *result, const float *scores, int size, float scale) {
    float log_sum = vector_softmax(memcpy(result, scores, size * sizeof(float)), size);
    for (int k = 0; k < size; k++)
        result[k] *= scale;
    return log_sum;
}

Node *nn_cross_entropy(Tape *tape, Node *scores, const int *classes) {
    Matrix slope = {0};
    Node *loss = nn_loss(tape, scores, &slope);
    for (int i = 0; i < slope.rows; i++) {
        const float *row = matrix_row(scores->value, i);
        float share = 1.0F / (float)slope.rows;
        float log_sum = scaled_softmax(matrix_row(slope, i), row, slope.cols, share);
        loss->value.data[0] += share * (log_sum - row[classes[i]]);
        matrix_row(slope, i)[classes[i]] -= share;
    }
    return loss;
}

Node *nn_soft_cross_entropy(Tape *tape, Node *scores, Matrix targets) {
    Matrix slope = {0};
    Node *loss = nn_loss(tape, scores, &slope);
    for (int i = 0; i < slope.rows; i++) {
        const float *row = matrix_row(scores->value, i), *target = matrix_row(targets, i);
        float share = 1.0F / (float)slope.rows, mass = 0;
        for (int k = 0; k < slope.cols; k++)
            mass += target[k];
        float log_sum = scaled_softmax(matrix_row(slope, i), row, slope.cols, share * mass);
        loss->value.data[0] += share * (mass * log_sum - vector_dot(target, row, slope.cols));
        vector_add_scaled(matrix_row(slope, i), -share, target, slope.cols);
    }
    return loss;
}

Node *nn_squared_error(Tape *tape, Node *a, Node *b) {
    Matrix slope = {0};
    Node *gap = nn_add_scaled(tape, a, -1, b), *loss = nn_loss(tape, gap, &slope);
    for (int i = 0; i < slope.rows; i++) {
        const float *row = matrix_row(gap->value, i);
        float share = 1.0F / (float)matrix_size(slope);
        loss->value.data[0] += share * vector_dot(row, row, slope.cols);
        vector_add_scaled(matrix_row(slope, i), 2 * share, row, slope.cols);
    }
    return loss;
}
