#include "review/motion.h"

#include "math/linear.h"
#include "math/quantile.h"

#include <math.h>
#include <string.h>

/* Change below this share of the usual is mostly noise, and keeps a length to match. */
static const float FAINT = 0.3F;

/* The weight of motion in a matching view, beside 1 for looks. */
static const float MOTION = 0.8F;

bool motion_directions(Matrix motion, Matrix features, GError **error) {
    g_autofree double *speeds = alloc_new(double, features.rows, error);
    if (!speeds)
        return false;
    for (int t = 0; t < features.rows; t++) {
        float *row = matrix_row(motion, t);
        memcpy(row, matrix_row(features, MIN(t + 1, features.rows - 1)), motion.cols * sizeof *row);
        vector_add_scaled(row, -1, matrix_row(features, MAX(t - 1, 0)), motion.cols);
        speeds[t] = sqrtf(vector_dot(row, row, motion.cols));
    }
    float faint = FAINT * (float)median_of(speeds, features.rows);
    for (int t = 0; t < features.rows; t++) {
        float *row = matrix_row(motion, t);
        float length = sqrtf(vector_dot(row, row, motion.cols) + faint * faint);
        for (int c = 0; length > 0 && c < motion.cols; c++)
            row[c] /= length;
    }
    return true;
}

bool matrix_join(Matrix *joined, Matrix left, Matrix right, float weight, GError **error) {
    if (!matrix_alloc(joined, left.rows, left.cols + right.cols, error))
        return false;
    for (int t = 0; t < left.rows; t++) {
        memcpy(matrix_row(*joined, t), matrix_row(left, t), left.cols * sizeof(float));
        vector_add_scaled(matrix_row(*joined, t) + left.cols, weight, matrix_row(right, t),
                          right.cols);
    }
    return true;
}

bool matching_view(Matrix *view, Matrix features, const float *centre, GError **error) {
    g_auto(Matrix) looks = {0}, motion = {0}, mean = {0};
    if (!matrix_copy(&looks, features, error) || !matrix_alloc(&mean, 1, looks.cols, error) ||
        !matrix_alloc(&motion, looks.rows, looks.cols, error) ||
        !motion_directions(motion, looks, error))
        return false;
    matrix_mean_row(looks, mean.data);
    for (int t = 0; t < looks.rows; t++)
        vector_add_scaled(matrix_row(looks, t), -1, centre ? centre : mean.data, looks.cols);
    matrix_normalise_rows(looks, 1);
    if (!matrix_join(view, looks, motion, MOTION, error))
        return false;
    matrix_normalise_rows(*view, 1);
    return true;
}
