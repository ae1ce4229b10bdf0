#include "nn/gaussian.h"

#include "nn/shape.h"

#include <math.h>

static const float LOG_VARIANCE_BOUND = 6;

static void bound_backward(const Node *y) {
    for (size_t i = 0; i < matrix_size(y->value); i++) {
        float slope = 1 - fabsf(y->value.data[i]) / LOG_VARIANCE_BOUND;
        y->in[0]->grad.data[i] += y->grad.data[i] * slope * slope;
    }
}

/* x / (1 + |x| / bound) */
static Node *bound_softly(Tape *tape, Node *x) {
    Node *y = x ? tape_record(tape, x->value.rows, x->value.cols, bound_backward, 0, x, NULL, NULL)
                : NULL;
    for (size_t i = 0; y && i < matrix_size(y->value); i++)
        y->value.data[i] = x->value.data[i] / (1 + fabsf(x->value.data[i]) / LOG_VARIANCE_BOUND);
    return y;
}

Gaussian gaussian_around(Tape *tape, Node *mean, Node *log_variance) {
    return (Gaussian){mean, bound_softly(tape, log_variance)};
}

Gaussian gaussian_from_columns(Tape *tape, Node *x) {
    int size = x ? x->value.cols / 2 : 0;
    Node *mean = nn_columns(tape, x, 0, size);
    return gaussian_around(tape, mean, nn_columns(tape, x, size, size));
}

static void exponential_backward(const Node *y) {
    float scale = *(const float *)y->saved;
    for (size_t i = 0; i < matrix_size(y->value); i++)
        y->in[0]->grad.data[i] += y->grad.data[i] * scale * y->value.data[i];
}

/* exp(scale * x) */
static Node *exponential(Tape *tape, Node *x, float scale) {
    Node *y = x ? tape_record(tape, x->value.rows, x->value.cols, exponential_backward,
                              sizeof scale, x, NULL, NULL)
                : NULL;
    if (!y)
        return NULL;
    *(float *)y->saved = scale;
    for (size_t i = 0; i < matrix_size(y->value); i++)
        y->value.data[i] = expf(scale * x->value.data[i]);
    return y;
}

/* Half the mean of x + shift. */
static Node *half_mean(Tape *tape, Node *x, float shift) {
    Matrix slope = {0};
    Node *loss = nn_loss(tape, x, &slope);
    if (!loss)
        return NULL;
    size_t size = matrix_size(slope);
    float share = 0.5F / (float)size, sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < size; i++) {
        sum += x->value.data[i] + shift;
        slope.data[i] = share;
    }
    loss->value.data[0] = share * sum;
    return loss;
}

Node *gaussian_sample(Tape *tape, Gaussian gaussian, Node *noise) {
    Node *deviation = exponential(tape, gaussian.log_variance, 0.5F);
    return nn_add(tape, gaussian.mean, nn_multiply(tape, deviation, noise));
}

Node *gaussian_divergence(Tape *tape, Gaussian gaussian) {
    Node *variance = exponential(tape, gaussian.log_variance, 1);
    Node *moment = nn_add(tape, variance, nn_multiply(tape, gaussian.mean, gaussian.mean));
    return half_mean(tape, nn_add_scaled(tape, moment, -1, gaussian.log_variance), -1);
}

Node *gaussian_surprise(Tape *tape, Gaussian gaussian, Node *x) {
    Node *gap = nn_add_scaled(tape, x, -1, gaussian.mean);
    Node *precision = exponential(tape, gaussian.log_variance, -1);
    Node *weighted = nn_multiply(tape, nn_multiply(tape, gap, gap), precision);
    return half_mean(tape, nn_add(tape, weighted, gaussian.log_variance), 0);
}

float gaussian_row_surprise(Gaussian gaussian, int row, const float *x) {
    const float *mean = matrix_row(gaussian.mean->value, row);
    const float *log_variance = matrix_row(gaussian.log_variance->value, row);
    float sum = 0;
    for (int j = 0; j < gaussian.mean->value.cols; j++)
        sum += (x[j] - mean[j]) * (x[j] - mean[j]) * expf(-log_variance[j]) + log_variance[j];
    return sum / 2;
}
