#include "model/merit.h"

#include "math/linear.h"

#include <math.h>

/* For one more segment of each step in each recording. Labels that flit between the small actions
 * of which steps are made always explain a little more, and must not win by that. */
static const double SEGMENT_PRICE = 0.15;
static const float PRIOR_CELLS = 2; /* at zero, in every mean */

/* A row of sums has a label's values, and then its number of cells. */
static void add_cells(Matrix sums, const Decoding *decoding, float sign) {
    for (int t = 0, axes = sums.cols - 1; t < decoding->cells.values.rows; t++) {
        float *sum = matrix_row(sums, decoding->posterior.labels[t]);
        vector_add_scaled(sum, sign, matrix_row(decoding->cells.values, t), axes);
        sum[axes] += sign;
    }
}

bool merit_of_decodings(const Decoding *const *decodings, int count, int steps, int axes,
                        double *merit, GError **error) {
    g_auto(Matrix) sums = {0};
    if (!matrix_alloc(&sums, steps + 1, axes + 1, error))
        return false;
    for (int i = 0; i < count; i++)
        add_cells(sums, decodings[i], 1);
    double all = 1e-20, explained = 0, segments = 0;
    for (int i = 0; i < count; i++) {
        const int *labels = decodings[i]->posterior.labels;
        add_cells(sums, decodings[i], -1);
        for (int t = 0; t < decodings[i]->cells.values.rows; t++) {
            const float *cell = matrix_row(decodings[i]->cells.values, t);
            const float *sum = matrix_row(sums, labels[t]);
            float scale = 1 / (sum[axes] + PRIOR_CELLS);
            all += vector_dot(cell, cell, axes);
            explained +=
                scale * (2 * vector_dot(cell, sum, axes) - scale * vector_dot(sum, sum, axes));
            segments += t == 0 || labels[t] != labels[t - 1];
        }
        add_cells(sums, decodings[i], 1);
    }
    *merit = -log(fmax(1 - explained / all, 1e-6)) - SEGMENT_PRICE * segments / count / steps;
    return true;
}
