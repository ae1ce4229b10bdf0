#include "review/lag.h"

#include "math/linear.h"
#include "math/ridge.h"

#include <string.h>

enum { SAMPLE_ROWS = 4096, MOST_TRIED = 64 /* lags either way */ };
static const float PENALTY = 0.3F; /* as a share of the rows' summed squares per column */

/* own gets the change of the stream's columns around a row, and others that of the rest. Roots
 * keep one great movement from outvoting all the small ones. */
static void split_change(Matrix features, int row, int reach, Columns columns, float *own,
                         float *others) {
    const float *before = matrix_row(features, MAX(row - reach, 0));
    const float *after = matrix_row(features, MIN(row + reach, features.rows - 1));
    for (int c = 0; c < features.cols; c++)
        others[c] = copysignf(sqrtf(fabsf(after[c] - before[c])), after[c] - before[c]);
    memcpy(own, others + columns.first, columns.count * sizeof(float));
    memset(others + columns.first, 0, columns.count * sizeof(float));
}

bool lag_weights(const GPtrArray *recordings, Columns columns, int reach, Matrix *weights,
                 GError **error) {
    g_auto(Matrix) own = {0}, others = {0};
    if (!matrix_alloc(&own, SAMPLE_ROWS, columns.count, error) ||
        !matrix_alloc(&others, SAMPLE_ROWS, recordings_at(recordings, 0)->features.cols, error))
        return false;
    for (int i = 0; i < SAMPLE_ROWS; i++) {
        double place = (i + 0.5) * recordings->len / SAMPLE_ROWS;
        Matrix features = recordings_at(recordings, (int)place)->features;
        split_change(features, (int)(fmod(place, 1) * features.rows), reach, columns,
                     matrix_row(own, i), matrix_row(others, i));
    }
    float squares = vector_dot(others.data, others.data, (int)matrix_size(others));
    return ridge_fit(others, own, PENALTY * squares / (float)others.cols + 1e-6F, weights, error);
}

static double agreement(Matrix own, Matrix predicted, int lag) {
    double sum = 0;
    for (int t = MAX(0, -lag); t < MIN(own.rows, own.rows - lag); t++)
        sum += vector_dot(matrix_row(own, t + lag), matrix_row(predicted, t), own.cols);
    return sum;
}

bool lag_find(Matrix features, Columns columns, Matrix weights, LagSearch search, Lag *lag,
              GError **error) {
    g_auto(Matrix) own = {0}, others = {0}, predicted = {0};
    if (!matrix_alloc(&own, features.rows, columns.count, error) ||
        !matrix_alloc(&predicted, features.rows, columns.count, error) ||
        !matrix_alloc(&others, features.rows, features.cols, error))
        return false;
    for (int t = 0; t < features.rows; t++)
        split_change(features, t, search.reach, columns, matrix_row(own, t), matrix_row(others, t));
    matrix_multiply(predicted, 1, others, AS_IS, weights, TRANSPOSED, 0);
    double scale = sqrt(agreement(own, own, 0) * agreement(predicted, predicted, 0)) + 1e-20;
    double in_step = agreement(own, predicted, search.usual);
    int most = search.most, stride = most / MOST_TRIED + 1;
    *lag = (Lag){0};
    for (int rows = -most / stride * stride; rows <= most; rows += stride) {
        double gain = (agreement(own, predicted, search.usual + rows) - in_step) / scale;
        if (gain > lag->gain)
            *lag = (Lag){rows, gain};
    }
    return true;
}
