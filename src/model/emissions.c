#include "model/emissions.h"

#include "math/linear.h"
#include "math/pca.h"

#include <math.h>

/* Of the covariance toward a sphere. */
static const float SHRINKAGE = 0.3F;
/* Every mean starts from this share of a step of cells that are zero. */
static const float PRIOR = 0.2F;

bool emissions_means(Tally tally, float length, Matrix *means, GError **error) {
    if (!matrix_alloc(means, tally.sums.rows, tally.sums.cols, error))
        return false;
    for (int i = 0; i < means->rows; i++)
        vector_add_scaled(matrix_row(*means, i), 1 / (fmaxf(tally.cells[i], 0) + PRIOR * length),
                          matrix_row(tally.sums, i), means->cols);
    return true;
}

bool emissions_precision(Matrix covariance, Matrix *precision, GError **error) {
    int width = covariance.rows;
    g_autofree float *variances = g_new(float, width);
    if (!symmetric_eigen(covariance, variances, error) ||
        !matrix_alloc(precision, width, width, error))
        return false;
    float mean = 1e-2F; /* values are near 1; this keeps steps without any scatter finite */
    for (int i = 0; i < width; i++)
        mean += variances[i] / (float)width;
    for (int i = 0; i < width; i++) {
        float variance = (1 - SHRINKAGE) * fmaxf(variances[i], 0) + SHRINKAGE * mean;
        matrix_normalise_rows(matrix_rows(covariance, i, 1), 1 / sqrtf(variance));
    }
    matrix_multiply(*precision, 1, covariance, TRANSPOSED, covariance, AS_IS, 0);
    return true;
}

bool emissions_estimate(Emissions *emissions, Tally tally, Matrix precision, float length,
                        GError **error) {
    if (!emissions_means(tally, length, &emissions->means, error) ||
        !matrix_alloc(&emissions->weights, tally.sums.rows, tally.sums.cols, error))
        return false;
    for (size_t i = 0; i < matrix_size(emissions->means); i++)
        emissions->means.data[i] *= CARRIES_OVER;
    matrix_multiply(emissions->weights, 1, emissions->means, AS_IS, precision, AS_IS, 0);
    return true;
}

void emissions_clear(Emissions *emissions) {
    matrix_clear(&emissions->means);
    matrix_clear(&emissions->weights);
}

float emissions_separation(const Emissions *emissions, int row) {
    return vector_dot(matrix_row(emissions->means, row), matrix_row(emissions->weights, row),
                      emissions->means.cols);
}

float emissions_usual_separation(const Emissions *emissions) {
    int steps = emissions->means.rows / 2 - 1;
    float mean = 1e-6F;
    for (int step = 0; step < steps; step++)
        mean += emissions_separation(emissions, step) / (float)steps;
    return mean;
}

void emissions_score(const Emissions *emissions, Matrix values, float weight, Matrix level,
                     Matrix slope) {
    int labels = level.cols;
    matrix_multiply(level, weight, values, AS_IS, matrix_rows(emissions->weights, 0, labels),
                    TRANSPOSED, 0);
    matrix_multiply(slope, weight, values, AS_IS, matrix_rows(emissions->weights, labels, labels),
                    TRANSPOSED, 0);
    for (int label = 0; label < labels; label++) {
        float offset = weight * emissions_separation(emissions, label) / 2;
        for (int t = 0; t < level.rows; t++)
            matrix_row(level, t)[label] -= offset;
    }
}
