#include "review/laps.h"

#include "math/linear.h"
#include "math/smooth.h"
#include "math/viterbi.h"

#include <math.h>
#include <string.h>

enum { MOST_PHASES = 24, ROUNDS = 6, LONGEST_STRIDE = 3 };
/* What passing over a phase costs, in cosines for each row that a phase usually holds. */
static const float HURRY = 0.3F;

static void add_rows(Matrix sums, Matrix rows, const Laps *laps, int first, int end, float sign) {
    for (int t = first; t < end; t++)
        vector_add_scaled(matrix_row(sums, laps->turn[t] % laps->phases), sign, matrix_row(rows, t),
                          rows.cols);
}

/* Each lap is scored against the others alone, so a ring of the wrong length gains nothing. */
static bool score_laps(Matrix scores, Matrix rows, const Laps *laps, GError **error) {
    g_auto(Matrix) sums = {0}, others = {0};
    if (!matrix_alloc(&sums, laps->phases, rows.cols, error) ||
        !matrix_alloc(&others, laps->phases, rows.cols, error))
        return false;
    add_rows(sums, rows, laps, 0, rows.rows, 1);
    for (int first = 0, end = 0; first < rows.rows; first = end) {
        while (end < rows.rows &&
               laps->turn[end] / laps->phases == laps->turn[first] / laps->phases)
            end++;
        memcpy(others.data, sums.data, matrix_size(sums) * sizeof(float));
        add_rows(others, rows, laps, first, end, -1);
        for (int phase = 0; phase < laps->phases; phase++) {
            float *sum = matrix_row(others, phase);
            bool is_rounding = vector_dot(sum, sum, rows.cols) < 0.01F;
            matrix_normalise_rows(matrix_rows(others, phase, 1), is_rounding ? 0 : 1);
        }
        matrix_multiply(matrix_rows(scores, first, end - first), 1,
                        matrix_rows(rows, first, end - first), AS_IS, others, TRANSPOSED, 0);
    }
    return true;
}

static bool follow_ring(Laps *laps, Matrix scores, const bool *starts, Matrix moves,
                        GError **error) {
    int *turn = laps->turn, phases = laps->phases;
    for (int first = 0, end = 1; first < scores.rows; first = end++) {
        while (end < scores.rows && !starts[end])
            end++;
        if (!viterbi_path(matrix_rows(scores, first, end - first), (Chain){moves}, turn + first,
                          NULL, error))
            return false;
    }
    laps->score = 0;
    for (int t = 0; t < scores.rows; t++) {
        laps->likeness[t] = matrix_row(scores, t)[turn[t]];
        laps->score += laps->likeness[t] / (float)scores.rows;
        if (t > 0 && starts[t])
            turn[t] += (turn[t - 1] / phases + 1) * phases;
        else if (t > 0)
            turn[t] = turn[t - 1] + (turn[t] - turn[t - 1] % phases + phases) % phases;
    }
    return true;
}

bool laps_fit(Laps *laps, Matrix rows, const bool *starts, int period, int from, GError **error) {
    int phases = laps->phases = CLAMP(period / 2, LONGEST_STRIDE + 1, MOST_PHASES);
    g_auto(Matrix) ring = {0}, scores = {0}, moves = {0};
    laps->turn = alloc_new(int, rows.rows, error);
    laps->likeness = laps->turn ? alloc_new(float, rows.rows, error) : NULL;
    if (!laps->likeness || !matrix_alloc(&ring, phases, rows.cols, error) ||
        !matrix_alloc(&scores, rows.rows, phases, error) ||
        !matrix_alloc(&moves, phases, phases, error))
        return false;
    for (int phase = 0; phase < phases; phase++)
        for (int stride = 0; stride < phases; stride++)
            matrix_row(moves, phase)[(phase + stride) % phases] =
                stride > MIN(LONGEST_STRIDE, phases / 3)
                    ? -INFINITY
                    : -HURRY * (float)(MAX(stride - 1, 0) * period) / (float)phases;
    pool_rows(ring, matrix_rows(rows, from, period));
    matrix_normalise_rows(ring, 1);
    matrix_multiply(scores, 1, rows, AS_IS, ring, TRANSPOSED, 0);
    for (int round = 0; round < ROUNDS; round++)
        if ((round > 0 && !score_laps(scores, rows, laps, error)) ||
            !follow_ring(laps, scores, starts, moves, error))
            return false;
    return true;
}

void laps_clear(Laps *laps) {
    g_clear_pointer(&laps->turn, g_free);
    g_clear_pointer(&laps->likeness, g_free);
}
