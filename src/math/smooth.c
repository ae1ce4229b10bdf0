#include "math/smooth.h"

#include "math/linear.h"

#include <math.h>
#include <string.h>

/* The kernel is cut off this many sigmas from its middle. */
static const float REACH = 3;

void smooth_rows(Matrix smoothed, Matrix rows, float sigma) {
    int reach = sigma > 0 ? (int)fminf(ceilf(REACH * sigma), (float)rows.rows) : 0;
    for (int i = 0; i < rows.rows; i++) {
        float *out = matrix_row(smoothed, i), total = 0;
        memset(out, 0, (size_t)rows.cols * sizeof(float));
        for (int j = MAX(0, i - reach); j <= MIN(rows.rows - 1, i + reach); j++) {
            float away = j == i ? 0 : (float)(j - i) / sigma;
            float weight = expf(-0.5F * away * away);
            vector_add_scaled(out, weight, matrix_row(rows, j), rows.cols);
            total += weight;
        }
        for (int c = 0; c < rows.cols; c++)
            out[c] /= total;
    }
}

void pool_rows(Matrix pooled, Matrix rows) {
    for (int i = 0; i < pooled.rows; i++) {
        int first = (int)((int64_t)i * rows.rows / pooled.rows);
        int end = (int)((int64_t)(i + 1) * rows.rows / pooled.rows);
        matrix_mean_row(matrix_rows(rows, first, MAX(1, end - first)), matrix_row(pooled, i));
    }
}
