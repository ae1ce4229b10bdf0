#include "learn/hmm/model.h"

#include "math/linear.h"

#include <math.h>
#include <string.h>

/* Priors, as counts that are added to what was seen. */
static const float MEAN_PRIOR = 0.1F; /* steps' worth of cells at zero */
static const float STAGE_PRIOR = 1;   /* steps' worth of cells at the state's mean */
static const float MOVE_PRIOR = 1;    /* moves, spread over all states */
/* A state's times are smoothed over this many bins, and any time keeps these odds. */
static const float TIME_BLUR = 1.6F, TIME_FLOOR = 0.05F;
/* In a fixed order, the weights of skipping a state, and of going back. */
static const float SKIP = 0.02F, AGAINST_ORDER = 1e-9F;

int tally_size(Shape shape) {
    return shape.states * (shape.stages * (shape.width + 1) + shape.states + 2 + TIME_BINS);
}

Tally tally_at(float *row, Shape shape) {
    int states = shape.states;
    Tally tally = {.sums = {shape.stages * states, shape.width, row}};
    tally.cells = row + matrix_size(tally.sums);
    tally.moves = (Matrix){states, states, tally.cells + tally.sums.rows};
    tally.first = tally.moves.data + matrix_size(tally.moves);
    tally.last = tally.first + states;
    tally.times = (Matrix){TIME_BINS, states, tally.last + states};
    return tally;
}

static int time_bin(int cell, int cells) {
    return (int)((cell + 0.5) * TIME_BINS / cells);
}

void tally_add(Tally tally, Matrix values, Matrix posterior) {
    int states = tally.moves.rows;
    matrix_multiply(tally.sums, 1, posterior, TRANSPOSED, values, AS_IS, 1);
    for (int t = 0; t < posterior.rows; t++) {
        vector_add_scaled(tally.cells, 1, matrix_row(posterior, t), posterior.cols);
        chain_add_stages(matrix_row(tally.times, time_bin(t, posterior.rows)), states, posterior,
                         t);
    }
    chain_add_stages(tally.first, states, posterior, 0);
    chain_add_stages(tally.last, states, posterior, posterior.rows - 1);
}

bool model_alloc(Model *model, Shape shape, GError **error) {
    model->shape = shape;
    return matrix_alloc(&model->means, shape.stages * shape.states, shape.width, error) &&
           matrix_alloc(&model->weights, model->means.rows, shape.width, error) &&
           matrix_alloc(&model->next, shape.states, shape.states, error) &&
           matrix_alloc(&model->visits, VISIT_ROWS, shape.states, error) &&
           matrix_alloc(&model->times, TIME_BINS, shape.states, error);
}

void model_clear(Model *model) {
    matrix_clear(&model->means);
    matrix_clear(&model->weights);
    matrix_clear(&model->next);
    matrix_clear(&model->visits);
    matrix_clear(&model->times);
}

/* A tally that is a difference of two may be a little below zero. */
static float at_least_zero(float count) {
    return count > 0 ? count : 0;
}

static float state_cells(Tally tally, int state) {
    float cells = 0;
    for (int m = state; m < tally.sums.rows; m += tally.moves.rows)
        cells += at_least_zero(tally.cells[m]);
    return cells;
}

/* A state's mean is drawn toward zero, and each stage's toward the state's. */
static void estimate_means(Model *model, Tally tally, int state, bool shaped, float length) {
    Shape shape = model->shape;
    float *whole = matrix_row(model->means, state);
    float scale = 1 / (state_cells(tally, state) + MEAN_PRIOR * length);
    float prior = STAGE_PRIOR * length / (float)shape.stages;
    memset(whole, 0, shape.width * sizeof(float));
    for (int m = state; m < tally.sums.rows; m += shape.states)
        vector_add_scaled(whole, scale, matrix_row(tally.sums, m), shape.width);
    for (int j = shape.stages - 1; j >= 0; j--) { /* stage 0 holds the whole, so it goes last */
        int m = j * shape.states + state;
        float *mean = matrix_row(model->means, m), *sum = matrix_row(tally.sums, m);
        float own = shaped ? 1 / (at_least_zero(tally.cells[m]) + prior) : 0;
        float shared = shaped ? prior * own : 1;
        for (int c = 0; c < shape.width; c++)
            mean[c] = own * sum[c] + shared * whole[c];
    }
}

/* Turns counts into shares that sum to total, and returns the sum of the counts. */
static float estimate_shares(float *shares, const float *counts, int size, float total) {
    float sum = 0;
    for (int i = 0; i < size; i++)
        sum += at_least_zero(counts[i]);
    float scale = total / (sum + MOVE_PRIOR), prior = MOVE_PRIOR / (float)size;
    for (int i = 0; i < size; i++)
        shares[i] = (at_least_zero(counts[i]) + prior) * scale;
    return sum;
}

void model_estimate(Model *model, Tally tally, Matrix precision, bool shaped, float length) {
    int states = model->shape.states;
    for (int k = 0; k < states; k++) {
        estimate_means(model, tally, k, shaped && model->shape.stages > 1, length);
        float *next = matrix_row(model->next, k);
        float visits = estimate_shares(next, matrix_row(tally.moves, k), states, 1) +
                       at_least_zero(tally.last[k]);
        next[k] = AGAINST_ORDER;
        float duration = (state_cells(tally, k) + length) / (visits + 1);
        matrix_row(model->visits, VISIT_LEAVE)[k] = fminf(model->shape.stages / duration, 0.9F);
    }
    estimate_shares(matrix_row(model->visits, VISIT_START), tally.first, states, 1);
    estimate_shares(matrix_row(model->visits, VISIT_END), tally.last, states, (float)states);
    matrix_multiply(model->weights, 1, model->means, AS_IS, precision, AS_IS, 0);
}

void model_estimate_times(Model *model, Tally tally) {
    float kernel[2 * TIME_BINS];
    for (int i = 0; i < 2 * TIME_BINS; i++)
        kernel[i] = i < 5 * TIME_BLUR ? expf(-0.5F * (float)(i * i) / (TIME_BLUR * TIME_BLUR)) : 0;
    for (int k = 0; k < model->shape.states; k++) {
        float density[TIME_BINS], sum = 0;
        for (int bin = 0; bin < TIME_BINS; bin++) {
            density[bin] = 1e-3F;
            for (int i = 0; i < TIME_BINS; i++) /* mirrored at both ends */
                density[bin] += at_least_zero(matrix_row(tally.times, i)[k]) *
                                (kernel[ABS(bin - i)] + kernel[bin + i + 1] +
                                 kernel[2 * TIME_BINS - 1 - bin - i]);
            sum += density[bin];
        }
        for (int bin = 0; bin < TIME_BINS; bin++)
            matrix_row(model->times, bin)[k] =
                logf((1 - TIME_FLOOR) * density[bin] * TIME_BINS / sum + TIME_FLOOR);
    }
}

static float skipping(int steps) {
    float weight = 1;
    for (int i = 0; i < steps && weight > AGAINST_ORDER; i++)
        weight *= SKIP;
    return steps < 0 ? AGAINST_ORDER : weight;
}

void model_impose_order(Model *model, const int *rank) {
    int states = model->shape.states, last = 0;
    for (int k = 0; k < states; k++)
        last = MAX(last, rank[k]);
    for (int k = 0; k < states; k++) {
        for (int to = 0; to < states; to++)
            matrix_row(model->next, k)[to] = skipping(rank[to] - rank[k] - 1);
        matrix_row(model->visits, VISIT_START)[k] = skipping(rank[k]);
        matrix_row(model->visits, VISIT_END)[k] = skipping(last - rank[k]);
    }
}

void model_score(const Model *model, Matrix values, float weight, float time_weight,
                 Matrix scores) {
    int states = model->shape.states;
    for (int m = 0; m < scores.cols; m++)
        scores.data[m] =
            -0.5F * weight *
            vector_dot(matrix_row(model->means, m), matrix_row(model->weights, m), values.cols);
    for (int t = 1; t < scores.rows; t++)
        memcpy(matrix_row(scores, t), scores.data, scores.cols * sizeof(float));
    matrix_multiply(scores, weight, values, AS_IS, model->weights, TRANSPOSED, 1);
    for (int t = 0; time_weight > 0 && t < scores.rows; t++)
        for (int at = 0; at < scores.cols; at += states)
            vector_add_scaled(matrix_row(scores, t) + at, time_weight,
                              matrix_row(model->times, time_bin(t, scores.rows)), states);
}

StagedChain model_chain(const Model *model) {
    return (StagedChain){model->shape.stages, model->next, matrix_row(model->visits, VISIT_LEAVE),
                         matrix_row(model->visits, VISIT_START),
                         matrix_row(model->visits, VISIT_END)};
}
