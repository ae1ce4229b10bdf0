#include "learn/hmm/chain.h"

#include "math/linear.h"
#include "math/vectorise.h"

#include <math.h>

/* No score counts as less than this share of its cell's best, so some path always has weight. */
static const double LEAST_WEIGHT = 1e-30;

typedef struct {
    StagedChain chain;
    int states, width;
    double *alpha;        /* cells x width; each row sums to 1 */
    double *next, *flow;  /* states x states; flow is the expected moves, over next */
    double *beta, *ahead; /* width */
    double *leaving;      /* states */
} Trellis;

static inline double normalise(double *values, int size) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < size; i++)
        sum += values[i];
    double scale = 1 / sum;
#pragma omp simd
    for (int i = 0; i < size; i++)
        values[i] *= scale;
    return sum;
}

static inline double exit_share(const Trellis *trellis, int stage) {
    return stage == trellis->chain.stages - 1 ? 1 : CHAIN_EARLY_EXIT;
}

/* Fills leaving with the weight of each state's visits that end after this row of alpha. */
static inline void weigh_exits(const Trellis *trellis, const double *alpha, double scale) {
    for (int k = 0; k < trellis->states; k++)
        trellis->leaving[k] = 0;
    for (int j = 0; j < trellis->chain.stages; j++) {
        double share = scale * exit_share(trellis, j);
        for (int k = 0; k < trellis->states; k++)
            trellis->leaving[k] += share * alpha[j * trellis->states + k] * trellis->chain.leave[k];
    }
}

static inline void advance(const Trellis *trellis, const double *before, double boundary,
                           double *alpha) {
    int states = trellis->states;
    const float *leave = trellis->chain.leave;
    for (int at = 0; at < trellis->width; at += states)
        for (int k = 0; k < states; k++)
            alpha[at + k] =
                before[at + k] * (1 - leave[k]) + (at ? before[at - states + k] * leave[k] : 0);
    weigh_exits(trellis, before, boundary);
    for (int from = 0; from < states; from++) {
        const double *next = trellis->next + from * states, leaving = trellis->leaving[from];
#pragma omp simd
        for (int to = 0; to < states; to++)
            alpha[to] += leaving * next[to];
    }
}

/* Also turns the scores into weights. */
ALSO_FOR_AVX2 static double sweep_forward(const Trellis *trellis, Matrix scores,
                                          const float *boundary) {
    int width = trellis->width;
    double total = 0;
    for (int m = 0; m < width; m++)
        trellis->alpha[m] = trellis->chain.start[m % trellis->states] *
                            (m < trellis->states ? 1 : CHAIN_PART_VISIT);
    for (int t = 0; t < scores.rows; t++) {
        double *alpha = trellis->alpha + (size_t)t * width;
        float *weights = matrix_row(scores, t), top = weights[vector_argmax(weights, width)];
        if (t > 0)
            advance(trellis, alpha - width, boundary[t], alpha);
#pragma omp simd
        for (int m = 0; m < width; m++) {
            weights[m] = exp_or_zero(weights[m] - top);
            alpha[m] *= weights[m] + LEAST_WEIGHT;
        }
        total += top + log(normalise(alpha, width));
    }
    return total;
}

/* Steps beta back by one cell, given ahead = beta * weights of the later cell. */
static inline void retreat(const Trellis *trellis, double boundary) {
    int states = trellis->states, stages = trellis->chain.stages;
    const double *ahead = trellis->ahead;
    for (int k = 0; k < states; k++) {
        const double *next = trellis->next + k * states;
        double onward = 0, leave = trellis->chain.leave[k];
#pragma omp simd reduction(+ : onward)
        for (int to = 0; to < states; to++)
            onward += next[to] * ahead[to];
        for (int j = 0, m = k; j < stages; j++, m += states)
            trellis->beta[m] =
                (1 - leave) * ahead[m] + leave * (boundary * exit_share(trellis, j) * onward +
                                                  (j < stages - 1 ? ahead[m + states] : 0));
    }
}

/* Returns the log of the weight that ends well. */
ALSO_FOR_AVX2 static double sweep_backward(const Trellis *trellis, Matrix weights,
                                           const float *boundary, bool count_moves) {
    int states = trellis->states, width = trellis->width;
    double *beta = trellis->beta, *ahead = trellis->ahead, ending = 0;
    for (int m = 0; m < width; m++)
        beta[m] = trellis->chain.end[m % states] * (m >= width - states ? 1 : CHAIN_PART_VISIT);
    for (int t = weights.rows - 1; t >= 0; t--) {
        const double *alpha = trellis->alpha + (size_t)t * width;
        bool last = t == weights.rows - 1;
        if (!last)
            retreat(trellis, boundary[t + 1]);
        double sum = 0;
#pragma omp simd reduction(+ : sum)
        for (int m = 0; m < width; m++)
            sum += alpha[m] * beta[m];
        if (last)
            ending = log(sum);
        if (!last && count_moves) {
            weigh_exits(trellis, alpha, boundary[t + 1] / sum);
            for (int from = 0; from < states; from++) {
                double *flow = trellis->flow + from * states, leaving = trellis->leaving[from];
#pragma omp simd
                for (int to = 0; to < states; to++)
                    flow[to] += leaving * ahead[to];
            }
        }
        float *row = matrix_row(weights, t);
        double scale = 1 / sum;
#pragma omp simd
        for (int m = 0; m < width; m++) {
            ahead[m] = beta[m] * (row[m] + LEAST_WEIGHT);
            /* The small term keeps floats clear of the slow subnormal range. */
            row[m] = (float)(alpha[m] * beta[m] * scale + 1e-15);
        }
        normalise(ahead, width);
    }
    return ending;
}

bool chain_posterior(StagedChain chain, Matrix scores, const float *boundary, float *moves,
                     double *total, GError **error) {
    size_t pairs = matrix_size(chain.next), width = (size_t)scores.cols;
    g_autofree double *memory =
        alloc_new(double, matrix_size(scores) + 2 * pairs + 3 * width, error);
    if (!memory)
        return false;
    Trellis trellis = {chain, chain.next.rows, scores.cols, .next = memory, .flow = memory + pairs};
    trellis.beta = trellis.flow + pairs;
    trellis.ahead = trellis.beta + width;
    trellis.leaving = trellis.ahead + width;
    trellis.alpha = trellis.leaving + width;
    for (size_t i = 0; i < pairs; i++)
        trellis.next[i] = chain.next.data[i];

    *total = sweep_forward(&trellis, scores, boundary);
    *total += sweep_backward(&trellis, scores, boundary, moves != NULL);
    for (size_t i = 0; moves && i < pairs; i++)
        moves[i] += (float)(trellis.flow[i] * trellis.next[i] + 1e-15);
    return true;
}
