#include "base/matrix.h"

#include <string.h>

bool matrix_alloc(Matrix *matrix, int rows, int cols, GError **error) {
    matrix_clear(matrix);
    float *data = alloc_new(float, (size_t)rows *(size_t)cols, error);
    if (data)
        *matrix = (Matrix){rows, cols, data};
    return data != NULL;
}

bool matrix_copy(Matrix *matrix, Matrix source, GError **error) {
    if (!matrix_alloc(matrix, source.rows, source.cols, error))
        return false;
    if (source.data)
        memcpy(matrix->data, source.data, matrix_size(source) * sizeof(float));
    return true;
}

void matrix_clear(Matrix *matrix) {
    g_free(matrix->data);
    *matrix = (Matrix){0};
}
