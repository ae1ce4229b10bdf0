#include "learn/segmenters/rows.h"

#include "math/pca.h"

#include <string.h>

static int64_t total_rows(const Matrix *features, int count) {
    int64_t total = 0;
    for (int i = 0; i < count; i++)
        total += features[i].rows;
    return total;
}

float mean_step_rows(const Matrix *features, int count, int steps) {
    return (float)total_rows(features, count) / (float)count / (float)steps;
}

bool centre_recording(Matrix features, Matrix *centred, GError **error) {
    g_auto(Matrix) mean = {0};
    if (!matrix_copy(centred, features, error) || !matrix_alloc(&mean, 1, features.cols, error))
        return false;
    pca_centre(*centred, mean.data);
    return true;
}

int64_t row_in_stretch(int stretch, int stretches, int64_t rows, Random *random) {
    int64_t first = stretch * rows / stretches, end = (stretch + 1) * rows / stretches;
    return first + random_below(random, (int)(end - first));
}

bool sample_rows(const Matrix *features, int count, int most, Matrix *sample, GError **error) {
    int64_t total = total_rows(features, count), passed = 0;
    if (!matrix_alloc(sample, (int)MIN(most, total), features->cols, error))
        return false;
    /* At random within each stretch: a fixed stride could fall in step with the recordings. */
    Random random = random_seeded(0, 0);
    for (int i = 0; i < sample->rows; i++) {
        int64_t row = row_in_stretch(i, sample->rows, total, &random);
        while (row >= passed + features->rows)
            passed += features++->rows;
        memcpy(matrix_row(*sample, i), matrix_row(*features, (int)(row - passed)),
               sample->cols * sizeof(float));
    }
    return true;
}
