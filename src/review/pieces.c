/* Optimal transport between coarse copies of both says what each moment is worth to the others,
 * whatever their order. A path through those prices, on which a jump costs more than a bend, then
 * gives the pieces. */
#include "review/pieces.h"

#include "math/linear.h"
#include "math/quantile.h"
#include "math/sinkhorn.h"
#include "math/smooth.h"
#include "math/viterbi.h"
#include "review/visits.h"

#include <math.h>

enum {
    COARSE_ROWS = 192,
    FASTEST = 4, /* rows of b that one row of a may pass without a jump */
};

/* Costs are scaled so that a usual best match is 0 and two unrelated moments are 1. */
static const float NO_PARTNER = 0.7F; /* the cost of a row that is left alone */
/* Added where the steps differ. Below NO_PARTNER, so that a close match outweighs a wrong step. */
static const float OTHER_STEP = 0.65F;
static const float BEND = 0.1F; /* of standing still, or of each row of b that is passed */
/* What a jump costs, as a share of the rows, when both seem to do the same steps in the same order
 * and when they do not. Less finds shorter swaps, and false ones. */
static const float UNLIKELY_JUMP = 0.05F;
static const float LIKELY_JUMP = 0.015F;
static const float REGULARISER = 0.1F;
static const float PRICED = 0.5F; /* how much of the transport's prices enters the cost */
/* A usual best match is taken as at least this alike, so that unrelated recordings stay apart. */
static const float LEAST_LIKENESS = 0.15F;

static void sample_steps(int *steps, int size, Track track) {
    const Visit *visit = (const Visit *)track.visits->data, *end = visit + track.visits->len;
    for (int i = 0; i < size; i++) {
        int row = (int)((i + 0.5) * track.length / size);
        while (visit < end && visit->end <= row)
            visit++;
        steps[i] = visit < end && visit->first <= row ? visit->step : ROW_BACKGROUND;
    }
}

static bool same_order(const GArray *a, const GArray *b) {
    bool same = a->len == b->len;
    for (guint i = 0; same && i < a->len; i++)
        same = g_array_index(a, Visit, i).step == g_array_index(b, Visit, i).step;
    return same;
}

/* cost is allocated with one more row and column, for the virtual frame. */
static bool measure_costs(Matrix *cost, Track left, Track right, GError **error) {
    Matrix a = left.rows, b = right.rows;
    int size = MIN(COARSE_ROWS, MAX(a.rows, b.rows));
    g_auto(Matrix) coarse_a = {0}, coarse_b = {0}, likeness = {0};
    if (!matrix_alloc(&coarse_a, size, a.cols, error) ||
        !matrix_alloc(&coarse_b, size, a.cols, error) ||
        !matrix_alloc(&likeness, size, size, error) ||
        !matrix_alloc(cost, size + 1, size + 1, error))
        return false;
    pool_rows(coarse_a, a);
    pool_rows(coarse_b, b);
    matrix_normalise_rows(coarse_a, 1);
    matrix_normalise_rows(coarse_b, 1);
    matrix_multiply(likeness, 1, coarse_a, AS_IS, coarse_b, TRANSPOSED, 0);
    int of_a[COARSE_ROWS], of_b[COARSE_ROWS];
    sample_steps(of_a, size, left);
    sample_steps(of_b, size, right);
    double best[COARSE_ROWS];
    for (int i = 0; i < size; i++)
        best[i] = matrix_row(likeness, i)[vector_argmax(matrix_row(likeness, i), size)];
    float usual = fmaxf((float)median_of(best, size), LEAST_LIKENESS);
    for (int i = 0; i < size; i++) {
        for (int j = 0; j < size; j++)
            matrix_row(*cost, i)[j] = fminf(1 - matrix_row(likeness, i)[j] / usual, 1.25F) +
                                      (of_a[i] == of_b[j] ? 0 : OTHER_STEP);
        matrix_row(*cost, i)[size] = matrix_row(*cost, size)[i] = NO_PARTNER / 2;
    }
    return true;
}

/* A moment of b that others need more becomes dearer, and one that none needs cheaper. */
static bool add_prices(Matrix cost, GError **error) {
    int size = cost.rows - 1;
    float mass[COARSE_ROWS + 1];
    for (int i = 0; i <= size; i++)
        mass[i] = i < size ? 0.5F / (float)size : 0.5F;
    g_auto(Matrix) plan = {0};
    SinkhornOptions options = {REGULARISER, mass, mass, .iterations = 200, .tolerance = 1e-3F};
    if (!matrix_alloc(&plan, cost.rows, cost.cols, error) ||
        !sinkhorn_solve(plan, cost, (Matrix){0}, options, NULL, error))
        return false;
    /* The virtual frame costs the same everywhere, so its row of the plan shows the prices. */
    float price[COARSE_ROWS], mean = 0;
    for (int j = 0; j < size; j++) {
        price[j] = -REGULARISER * logf(matrix_row(plan, size)[j] + 1e-20F);
        mean += price[j] / (float)size;
    }
    for (int i = 0; i < size; i++) {
        for (int j = 0; j < size; j++)
            matrix_row(cost, i)[j] += PRICED * (price[j] - mean);
        matrix_row(cost, i)[size] = NO_PARTNER;
    }
    return true;
}

/* Column `size` is no partner; -1 lies before b's first row, and size - 1 is its last. */
static bool is_jump(int from, int to, int size) {
    return (from == size) != (to == size) || to < from || to > from + FASTEST;
}

static float move_cost(int from, int to, int size, float jump) {
    if (from == size || to == size)
        return from == to ? 0 : jump * (float)size / 2;
    return is_jump(from, to, size) ? jump * (float)size : BEND * (float)abs(to - from - 1);
}

static bool cheapest_path(Matrix cost, float jump, int *path, GError **error) {
    int size = cost.rows - 1;
    g_auto(Matrix) scores = {0}, moves = {0};
    if (!matrix_alloc(&scores, size, size + 1, error) ||
        !matrix_alloc(&moves, size + 1, size + 1, error))
        return false;
    float start[COARSE_ROWS + 1], end[COARSE_ROWS + 1];
    for (int from = 0; from <= size; from++) {
        start[from] = -move_cost(-1, from, size, jump);
        end[from] = -move_cost(from, size - 1, size, jump);
        for (int to = 0; to <= size; to++)
            matrix_row(moves, from)[to] = -move_cost(from, to, size, jump);
    }
    vector_add_scaled(scores.data, -1, cost.data, (int)matrix_size(scores));
    return viterbi_path(scores, (Chain){moves, start, end}, path, NULL, error);
}

static int row_at(int coarse, int size, int rows) {
    return (int)(((int64_t)coarse * rows + size / 2) / size);
}

GArray *pieces_find(Track left, Track right, GError **error) {
    g_auto(Matrix) cost = {0};
    int path[COARSE_ROWS];
    if (!measure_costs(&cost, left, right, error) || !add_prices(cost, error) ||
        !cheapest_path(cost, same_order(left.visits, right.visits) ? UNLIKELY_JUMP : LIKELY_JUMP,
                       path, error))
        return NULL;
    int size = cost.rows - 1;
    Matrix a = left.rows, b = right.rows;
    GArray *pieces = g_array_new(false, false, sizeof(Piece));
    for (int first = 0, end = 1; first < size; first = end++) {
        while (end < size && !is_jump(path[end - 1], path[end], size))
            end++;
        if (path[first] == size)
            continue;
        int from = first == 0 && !is_jump(-1, path[0], size) ? 0 : path[first];
        int to = end == size && !is_jump(path[end - 1], size - 1, size) ? size : path[end - 1] + 1;
        Piece piece = {row_at(first, size, a.rows), row_at(end, size, a.rows),
                       MIN(row_at(from, size, b.rows), b.rows - 1), row_at(to, size, b.rows)};
        piece.b_end = MAX(piece.b_end, piece.b_first + 1);
        if (piece.a_end > piece.a_first)
            g_array_append_val(pieces, piece);
    }
    return pieces;
}
