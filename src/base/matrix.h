/* A row-major matrix of floats. It is passed by value; arithmetic is in math/. */
#pragma once

#include "base/error.h"

typedef struct {
    int rows, cols;
    float *data;
} Matrix;

/* Both free what *matrix held, so it must be zeroed or own its data. New values are zero. */
bool matrix_alloc(Matrix *matrix, int rows, int cols, GError **error);
bool matrix_copy(Matrix *matrix, Matrix source, GError **error);
void matrix_clear(Matrix *matrix);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Matrix, matrix_clear)

static inline size_t matrix_size(Matrix matrix) {
    return (size_t)matrix.rows * (size_t)matrix.cols;
}

static inline float *matrix_row(Matrix matrix, int row) {
    return matrix.data + (size_t)row * (size_t)matrix.cols;
}

/* A view of count rows; it owns nothing. */
static inline Matrix matrix_rows(Matrix matrix, int first, int count) {
    return (Matrix){count, matrix.cols, matrix_row(matrix, first)};
}

/* Takes the data out of a scoped matrix. */
static inline Matrix matrix_steal(Matrix *matrix) {
    Matrix stolen = *matrix;
    *matrix = (Matrix){0};
    return stolen;
}
