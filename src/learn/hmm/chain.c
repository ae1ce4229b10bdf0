#include "learn/hmm/chain.h"

#include "base/arena.h"
#include "math/linear.h"
#include "math/vectorise.h"

#include <math.h>

/* No score counts as less than this share of its cell's best, so some path always has weight. */
static const double LEAST_WEIGHT = 1e-30;
static const double LEAST_FLOW = 1e-7; /* of moves that are counted */

/* States are padded to whole Quads with ones that no path reaches. Loops this short would
 * otherwise spend most of their time on their odd ends. */
enum { QUAD = 4 };
typedef double Quad
    __attribute__((vector_size(QUAD * sizeof(double)), aligned(sizeof(double)), may_alias));
typedef float FloatQuad
    __attribute__((vector_size(QUAD * sizeof(float)), aligned(sizeof(float)), may_alias));

typedef struct {
    StagedChain chain;
    int states;
    int quads, width;              /* Quads of a stage, and of a cell */
    FloatQuad *weights;            /* cells x width; they become the posterior */
    Quad *alpha;                   /* cells x width; each row sums to 1 */
    Quad *next, *previous;         /* the chain's next, and its transpose */
    Quad *flow;                    /* the expected moves, over next */
    Quad *beta, *ahead;            /* width */
    Quad *leave, *leaving, *mixed; /* quads */
} Trellis;

#define WIDEN(floats) ((Quad){(floats)[0], (floats)[1], (floats)[2], (floats)[3]})
/* Everything that a sweep calls is inlined, so that it is compiled for the sweep's processor. */
#define INLINED static inline __attribute__((always_inline))

INLINED double sum_of(const Quad *quad) {
    return ((*quad)[0] + (*quad)[1]) + ((*quad)[2] + (*quad)[3]);
}

INLINED void divide(Quad *values, int size, double by) {
    double scale = 1 / by;
    for (int q = 0; q < size; q++)
        values[q] *= scale;
}

/* mixed = the rows of a square matrix, each times its share. */
INLINED void mix(const Trellis *trellis, const Quad *shares, const Quad *matrix) {
    size_t quads = trellis->quads;
    for (size_t q = 0; q < quads; q++) {
        Quad sum = {0};
        const Quad *rows = matrix + q;
        for (const double *share = (const double *)shares; share < (const double *)(shares + quads);
             share += QUAD, rows += QUAD * quads)
            sum += (share[0] * rows[0] + share[1] * rows[quads]) +
                   (share[2] * rows[2 * quads] + share[3] * rows[3 * quads]);
        trellis->mixed[q] = sum;
    }
}

/* Fills leaving with the weight of each state's visits that end after this row of alpha. */
INLINED void weigh_exits(const Trellis *trellis, const Quad *alpha, double scale) {
    int quads = trellis->quads, last = trellis->width - quads;
    for (int q = 0; q < quads; q++) {
        Quad early = {0};
        for (int m = q; m < last; m += quads)
            early += alpha[m];
        trellis->leaving[q] =
            (CHAIN_EARLY_EXIT * early + alpha[last + q]) * trellis->leave[q] * scale;
    }
}

INLINED void advance(const Trellis *trellis, const Quad *before, double boundary, Quad *alpha) {
    int quads = trellis->quads, width = trellis->width;
    weigh_exits(trellis, before, boundary);
    mix(trellis, trellis->leaving, trellis->next);
    for (int q = 0; q < quads; q++) {
        Quad entering = trellis->mixed[q], leave = trellis->leave[q];
        for (int m = q; m < width; m += quads) {
            alpha[m] = before[m] * (1 - leave) + entering;
            entering = before[m] * leave;
        }
    }
}

/* Fills weights, and returns the log of what they were divided by. */
ALSO_FOR_AVX2 static double weigh_scores(Trellis trellis, Matrix scores) {
    double total = 0;
    for (int t = 0; t < scores.rows; t++) {
        const float *row = matrix_row(scores, t);
        float top = row[0];
#pragma omp simd reduction(max : top)
        for (int m = 0; m < scores.cols; m++)
            top = row[m] > top ? row[m] : top;
        for (int j = 0; j < trellis.chain.stages; j++) {
            float *weights =
                (float *)(trellis.weights + (size_t)t * trellis.width + j * trellis.quads);
            for (int k = 0; k < trellis.states; k++)
                weights[k] = row[j * trellis.states + k] - top;
        }
        total += top;
    }
    float *weights = (float *)trellis.weights;
#pragma omp simd
    for (size_t i = 0; i < (size_t)scores.rows * trellis.width * QUAD; i++)
        weights[i] = exp_or_zero(weights[i]);
    return total;
}

/* Gives every stage of a state its weight, and all but the usual stage a part of it. */
static void spread_over_stages(const Trellis *trellis, const float *weights, int usual, Quad *row) {
    for (int j = 0; j < trellis->chain.stages; j++)
        for (int k = 0; k < trellis->states; k++)
            ((double *)(row + j * trellis->quads))[k] =
                weights[k] * (j == usual ? 1 : CHAIN_PART_VISIT);
}

ALSO_FOR_AVX2 static double sweep_forward(Trellis trellis, int cells, const float *boundary) {
    int width = trellis.width;
    double total = 0;
    for (int t = 0; t < cells; t++) {
        Quad *alpha = trellis.alpha + (size_t)t * width, sums = {0};
        const FloatQuad *weights = trellis.weights + (size_t)t * width;
        if (t > 0)
            advance(&trellis, alpha - width, boundary[t], alpha);
        for (int m = 0; m < width; m++) {
            alpha[m] *= WIDEN(weights[m]) + LEAST_WEIGHT;
            sums += alpha[m];
        }
        double sum = sum_of(&sums);
        divide(alpha, width, sum);
        total += log(sum);
    }
    return total;
}

/* Steps beta back by one cell, given ahead = beta * weights of the later cell. */
INLINED void retreat(const Trellis *trellis, double boundary) {
    int quads = trellis->quads, last = trellis->width - quads;
    const Quad *ahead = trellis->ahead;
    mix(trellis, ahead, trellis->previous);
    for (int q = 0; q < quads; q++) {
        Quad onward = boundary * trellis->mixed[q], leave = trellis->leave[q];
        for (int m = q; m < last; m += quads)
            trellis->beta[m] =
                (1 - leave) * ahead[m] + leave * (CHAIN_EARLY_EXIT * onward + ahead[m + quads]);
        trellis->beta[last + q] = (1 - leave) * ahead[last + q] + leave * onward;
    }
}

INLINED void add_flow(const Trellis *trellis, const Quad *alpha, double scale) {
    size_t quads = trellis->quads;
    weigh_exits(trellis, alpha, scale);
    for (size_t from = 0; from < quads; from++) {
        Quad *flow = trellis->flow + from * QUAD * quads, leaving = trellis->leaving[from];
        for (size_t q = 0; sum_of(&leaving) > LEAST_FLOW && q < quads; q++) {
            Quad ahead = trellis->ahead[q];
#pragma GCC unroll 4
            for (int i = 0; i < QUAD; i++)
                flow[i * quads + q] += leaving[i] * ahead;
        }
    }
}

/* Returns the log of the weight that ends well. */
ALSO_FOR_AVX2 static double sweep_backward(Trellis trellis, int cells, const float *boundary,
                                           bool count_moves) {
    int width = trellis.width;
    Quad *beta = trellis.beta, *ahead = trellis.ahead;
    double ending = 0;
    for (int t = cells - 1; t >= 0; t--) {
        const Quad *alpha = trellis.alpha + (size_t)t * width;
        FloatQuad *weights = trellis.weights + (size_t)t * width;
        bool last = t == cells - 1;
        if (!last)
            retreat(&trellis, boundary[t + 1]);
        Quad sums = {0}, sums_ahead = {0};
        for (int m = 0; m < width; m++)
            sums += alpha[m] * beta[m];
        double sum = sum_of(&sums), scale = 1 / sum;
        if (last)
            ending = log(sum);
        else if (count_moves)
            add_flow(&trellis, alpha, boundary[t + 1] * scale);
        for (int m = 0; m < width; m++) {
            ahead[m] = beta[m] * (WIDEN(weights[m]) + LEAST_WEIGHT);
            sums_ahead += ahead[m];
            /* The small term keeps floats clear of the slow subnormal range. */
            weights[m] = __builtin_convertvector(alpha[m] * beta[m] * scale + 1e-15, FloatQuad);
        }
        divide(ahead, width, sum_of(&sums_ahead));
    }
    return ending;
}

static bool quads_alloc(Quad **quads, size_t count, Arena *arena, GError **error) {
    *quads = arena_array(arena, count, sizeof(Quad), error);
    return *quads != NULL;
}

static bool trellis_alloc(Trellis *trellis, int cells, Arena *arena, GError **error) {
    size_t quads = trellis->quads, width = trellis->width, square = QUAD * quads * quads;
    trellis->weights = arena_array(arena, cells * width, sizeof(FloatQuad), error);
    return trellis->weights && quads_alloc(&trellis->alpha, cells * width, arena, error) &&
           quads_alloc(&trellis->next, square, arena, error) &&
           quads_alloc(&trellis->previous, square, arena, error) &&
           quads_alloc(&trellis->flow, square, arena, error) &&
           quads_alloc(&trellis->beta, width, arena, error) &&
           quads_alloc(&trellis->ahead, width, arena, error) &&
           quads_alloc(&trellis->leave, quads, arena, error) &&
           quads_alloc(&trellis->leaving, quads, arena, error) &&
           quads_alloc(&trellis->mixed, quads, arena, error);
}

static void copy_chain(const Trellis *trellis) {
    StagedChain chain = trellis->chain;
    size_t quads = trellis->quads;
    for (int from = 0; from < trellis->states; from++) {
        ((double *)trellis->leave)[from] = chain.leave[from];
        for (int to = 0; to < trellis->states; to++)
            ((double *)(trellis->next + from * quads))[to] =
                ((double *)(trellis->previous + to * quads))[from] =
                    matrix_row(chain.next, from)[to];
    }
    spread_over_stages(trellis, chain.start, 0, trellis->alpha);
    spread_over_stages(trellis, chain.end, chain.stages - 1, trellis->beta);
}

bool chain_posterior(StagedChain chain, Matrix scores, const float *boundary, float *moves,
                     double *total, GError **error) {
    int states = chain.next.rows, quads = (states + QUAD - 1) / QUAD;
    Trellis trellis = {chain, states, quads, chain.stages * quads};
    g_autoptr(Arena) arena = arena_new();
    if (!trellis_alloc(&trellis, scores.rows, arena, error))
        return false;
    copy_chain(&trellis);

    *total = weigh_scores(trellis, scores);
    *total += sweep_forward(trellis, scores.rows, boundary);
    *total += sweep_backward(trellis, scores.rows, boundary, moves != NULL);
    for (size_t i = 0; i < (size_t)scores.rows * chain.stages; i++)
        memcpy(scores.data + i * states, trellis.weights + i * quads, states * sizeof(float));
    for (int from = 0; moves && from < states; from++)
        for (int to = 0; to < states; to++)
            moves[from * states + to] += (float)(((double *)(trellis.flow + from * quads))[to] *
                                                     matrix_row(chain.next, from)[to] +
                                                 1e-15);
    return true;
}

void chain_add_stages(float *sums, int states, Matrix posterior, int cell) {
    for (int at = 0; at < posterior.cols; at += states)
        vector_add_scaled(sums, 1, matrix_row(posterior, cell) + at, states);
}
