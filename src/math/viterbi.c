#include "math/viterbi.h"

#include "math/linear.h"

#include <math.h>

/* The log of the least weight in forward_backward. Products of four stay within a double. */
static const double LEAST = -150;

/* Extends the best path into each state by one row. */
static void extend_paths(Matrix transition, const double *best, const float *scores, double *next,
                         int *came_from) {
    int states = transition.rows;
    for (int to = 0; to < states; to++)
        next[to] = -INFINITY;
    for (int from = 0; from < states; from++) {
        const float *move = matrix_row(transition, from);
        for (int to = 0; to < states; to++)
            if (best[from] + move[to] > next[to]) {
                next[to] = best[from] + move[to];
                came_from[to] = from;
            }
    }
    for (int to = 0; to < states; to++)
        next[to] += scores[to];
}

bool viterbi_path(Matrix scores, Chain chain, int *path, double *total, GError **error) {
    size_t states = (size_t)scores.cols;
    if (total)
        *total = 0;
    if (scores.rows == 0)
        return true;
    g_autofree int *came_from = alloc_new(int, matrix_size(scores), error);
    g_autofree double *both = came_from ? alloc_new(double, 2 * states, error) : NULL;
    if (!both)
        return false;

    double *best = both;
    for (size_t k = 0; k < states; k++)
        best[k] = (double)scores.data[k] + (chain.start ? chain.start[k] : 0);
    for (int t = 1; t < scores.rows; t++) {
        double *next = both + (size_t)(t % 2) * states;
        extend_paths(chain.transition, best, matrix_row(scores, t), next, came_from + t * states);
        best = next;
    }
    int state = 0;
    for (int k = 0; k < scores.cols; k++) {
        best[k] += chain.end ? chain.end[k] : 0;
        if (best[k] > best[state])
            state = k;
    }
    if (total)
        *total = best[state];
    for (int t = scores.rows - 1; t >= 0; t--) {
        path[t] = state;
        state = came_from[t * states + state];
    }
    return true;
}

/* weights = exp(logs - top), and returns top, the largest of the logs. NULL is all zeros. */
static double exponentiate(const float *logs, int size, double *weights) {
    float top = logs ? logs[vector_argmax(logs, size)] : 0;
    if (!isfinite(top))
        top = 0;
    for (int i = 0; i < size; i++) {
        float below = logs ? logs[i] - top : 0;
        weights[i] = below > -80 ? expf(below) : exp(below > LEAST ? below : LEAST);
    }
    return top;
}

/* values *= factors, then scaled to sum to 1. Returns what the sum was. */
static double multiply_and_normalise(double *values, const double *factors, int size) {
    double sum = 0;
    for (int i = 0; i < size; i++)
        sum += values[i] *= factors[i];
    double scale = 1 / sum;
    for (int i = 0; i < size; i++)
        values[i] *= scale;
    return sum;
}

/* The scaled recursions of Rabiner (1989). */
typedef struct {
    int rows, states;
    double *emission, *alpha; /* rows x states */
    double *move, *flow;      /* states x states; flow is the expected moves, over move */
    double *beta, *ahead;     /* states */
} Trellis;

static double sweep_forward(const Trellis *trellis, Matrix scores, Chain chain) {
    int states = trellis->states;
    double total =
        (trellis->rows - 1) * exponentiate(chain.transition.data, states * states, trellis->move);
    total += exponentiate(chain.start, states, trellis->alpha);
    for (int t = 0; t < trellis->rows; t++) {
        double *alpha = trellis->alpha + (size_t)t * states;
        double *emission = trellis->emission + (size_t)t * states;
        for (int from = 0; t > 0 && from < states; from++) {
            double before = alpha[from - states];
            const double *move = trellis->move + from * states;
#pragma omp simd
            for (int to = 0; to < states; to++)
                alpha[to] += before * move[to];
        }
        total += exponentiate(matrix_row(scores, t), states, emission);
        total += log(multiply_and_normalise(alpha, emission, states));
    }
    total += exponentiate(chain.end, states, trellis->beta);
    double *last = trellis->alpha + (size_t)(trellis->rows - 1) * states;
    return total + log(multiply_and_normalise(last, trellis->beta, states));
}

/* Turns alpha into the posterior. */
static void sweep_backward(const Trellis *trellis, bool count_moves) {
    int states = trellis->states;
    double *beta = trellis->beta, *ahead = trellis->ahead;
    for (int t = trellis->rows - 2; t >= 0; t--) {
        double *alpha = trellis->alpha + (size_t)t * states, sum = 0;
        for (int to = 0; to < states; to++)
            ahead[to] = beta[to];
        multiply_and_normalise(ahead, trellis->emission + (size_t)(t + 1) * states, states);
        for (int from = 0; from < states; from++) {
            const double *move = trellis->move + from * states;
            double onward = 0;
#pragma omp simd reduction(+ : onward)
            for (int to = 0; to < states; to++)
                onward += move[to] * ahead[to];
            beta[from] = onward;
            sum += alpha[from] * onward;
        }
        for (int from = 0; count_moves && from < states; from++) {
            double share = alpha[from] / sum, *flow = trellis->flow + from * states;
#pragma omp simd
            for (int to = 0; to < states; to++)
                flow[to] += share * ahead[to];
        }
        multiply_and_normalise(alpha, beta, states);
    }
}

bool forward_backward(Matrix scores, Chain chain, Matrix posterior, Matrix moves, double *total,
                      GError **error) {
    size_t cells = matrix_size(scores), states = (size_t)scores.cols, pairs = states * states;
    if (total)
        *total = 0;
    if (scores.rows == 0)
        return true;
    g_autofree double *memory = alloc_new(double, 2 * (cells + pairs + states), error);
    if (!memory)
        return false;
    Trellis trellis = {scores.rows, scores.cols, .emission = memory, .alpha = memory + cells};
    trellis.move = trellis.alpha + cells;
    trellis.flow = trellis.move + pairs;
    trellis.beta = trellis.flow + pairs;
    trellis.ahead = trellis.beta + states;

    double weight = sweep_forward(&trellis, scores, chain);
    sweep_backward(&trellis, moves.data != NULL);
    if (total)
        *total = weight;
    /* What is too small to matter becomes zero, as subnormal floats slow down later products. */
    for (size_t i = 0; i < cells; i++)
        posterior.data[i] = trellis.alpha[i] > 1e-20 ? (float)trellis.alpha[i] : 0;
    for (size_t i = 0; moves.data && i < pairs; i++)
        moves.data[i] += (float)(trellis.flow[i] * trellis.move[i]);
    return true;
}
