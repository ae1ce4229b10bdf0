/* Optimal transport between coarse copies of both says what each moment is worth to the others,
 * whatever their order. A path through those prices, on which a jump costs more than a bend, then
 * gives the pieces. */
#include "review/pieces.h"

#include "math/linear.h"
#include "math/quantile.h"
#include "math/sinkhorn.h"
#include "math/smooth.h"
#include "math/viterbi.h"
#include "review/tune.h"

#include <math.h>

enum {
    COARSE_ROWS = 192,
    FASTEST = 4, /* rows of b that one row of a may pass without a jump */
};

/* Costs are scaled so that a usual best match is 0 and two unrelated moments are 1. */
#define NO_PARTNER T(A_NULL, 0.75F) /* the cost of a row that is left alone */
#define BEND T(A_BEND, 0.1F)        /* of standing still, or of each row of b that is passed */
#define JUMP                                                                                       \
    T(A_JUMP, 0.05F) /* as a share of the rows; less finds shorter swaps, and false ones           \
                      */
#define REGULARISER T(A_REG, 0.1F)
#define PRICED T(A_PRICED, 0.5F) /* how much of the transport's prices enters the cost */
/* A usual best match is taken as at least this alike, so that unrelated recordings stay apart. */
#define LEAST_LIKENESS T(A_LEAST, 0.15F)

/* cost is allocated with one more row and column, for the virtual frame. */
static bool measure_costs(Matrix *cost, Matrix a, Matrix b, GError **error) {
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
    double best[COARSE_ROWS];
    for (int i = 0; i < size; i++)
        best[i] = matrix_row(likeness, i)[vector_argmax(matrix_row(likeness, i), size)];
    sort_doubles(best, size);
    float usual = fmaxf((float)quantile_of_sorted(best, size, 0.5), LEAST_LIKENESS);
    for (int i = 0; i <= size; i++)
        for (int j = 0; j <= size; j++)
            matrix_row(*cost, i)[j] = i < size && j < size
                                          ? fminf(1 - matrix_row(likeness, i)[j] / usual, 1.25F)
                                          : NO_PARTNER / 2;
    matrix_row(*cost, size)[size] = 0;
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

static float move_cost(int from, int to, int size) {
    if (from == size || to == size)
        return from == to ? 0 : JUMP * (float)size / 2;
    return is_jump(from, to, size) ? JUMP * (float)size : BEND * (float)abs(to - from - 1);
}

static bool cheapest_path(Matrix cost, int *path, GError **error) {
    int size = cost.rows - 1;
    g_auto(Matrix) scores = {0}, moves = {0};
    if (!matrix_alloc(&scores, size, size + 1, error) ||
        !matrix_alloc(&moves, size + 1, size + 1, error))
        return false;
    float start[COARSE_ROWS + 1], end[COARSE_ROWS + 1];
    for (int from = 0; from <= size; from++) {
        start[from] = -move_cost(-1, from, size);
        end[from] = -move_cost(from, size - 1, size);
        for (int to = 0; to <= size; to++)
            matrix_row(moves, from)[to] = -move_cost(from, to, size);
    }
    vector_add_scaled(scores.data, -1, cost.data, (int)matrix_size(scores));
    return viterbi_path(scores, (Chain){moves, start, end}, path, NULL, error);
}

static int row_at(int coarse, int size, int rows) {
    return (int)(((int64_t)coarse * rows + size / 2) / size);
}

GArray *pieces_find(Matrix a, Matrix b, GError **error) {
    g_auto(Matrix) cost = {0};
    int path[COARSE_ROWS];
    if (!measure_costs(&cost, a, b, error) || !add_prices(cost, error) ||
        !cheapest_path(cost, path, error))
        return NULL;
    int size = cost.rows - 1;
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
