#include "math/linear.h"

#include "math/vectorise.h"

#include <cblas.h>
#include <math.h>
#include <omp.h>

SerialBlas serial_blas_begin(void) {
    SerialBlas serial = {omp_get_max_threads()};
    omp_set_num_threads(1);
    return serial;
}

void serial_blas_end(SerialBlas *serial) {
    omp_set_num_threads(serial->threads);
}

/* OpenBLAS would otherwise split a product by its own thread count, which changes the sums. */
__attribute__((constructor)) static void keep_blas_on_the_calling_thread(void) {
    g_auto(SerialBlas) serial = serial_blas_begin();
    openblas_set_num_threads(1);
}

void matrix_multiply(Matrix c, float alpha, Matrix a, Transpose a_is, Matrix b, Transpose b_is,
                     float beta) {
    g_auto(SerialBlas) serial = serial_blas_begin();
    cblas_sgemm(CblasRowMajor, a_is == AS_IS ? CblasNoTrans : CblasTrans,
                b_is == AS_IS ? CblasNoTrans : CblasTrans, c.rows, c.cols,
                a_is == AS_IS ? a.cols : a.rows, alpha, a.data, MAX(a.cols, 1), b.data,
                MAX(b.cols, 1), beta, c.data, MAX(c.cols, 1));
}

float vector_dot(const float *a, const float *b, int size) {
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < size; i++)
        sum += a[i] * b[i];
    return sum;
}

float vector_squared_distance(const float *a, const float *b, int size) {
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < size; i++)
        sum += (a[i] - b[i]) * (a[i] - b[i]);
    return sum;
}

ALSO_FOR_AVX2 static void add_scaled(float *y, float scale, const float *x, int size) {
#pragma omp simd
    for (int i = 0; i < size; i++)
        y[i] += scale * x[i];
}

void vector_add_scaled(float *y, float scale, const float *x, int size) {
    add_scaled(y, scale, x, size);
}

int vector_argmax(const float *values, int size) {
    int best = 0;
    for (int i = 1; i < size; i++)
        if (values[i] > values[best])
            best = i;
    return best;
}

float vector_softmax(float *values, int size) {
    float top = values[vector_argmax(values, size)], sum = 0;
    for (int i = 0; i < size; i++)
        sum += values[i] = expf(values[i] - top);
    for (int i = 0; i < size; i++)
        values[i] /= sum;
    return top + logf(sum);
}

void matrix_normalise_rows(Matrix matrix, float length) {
    for (int i = 0; i < matrix.rows; i++) {
        float *row = matrix_row(matrix, i);
        float norm = sqrtf(vector_dot(row, row, matrix.cols));
        float scale = norm > 0 ? length / norm : 1;
        for (int j = 0; j < matrix.cols; j++)
            row[j] *= scale;
    }
}

void matrix_mean_row(Matrix matrix, float *mean) {
    for (int j = 0; j < matrix.cols; j++)
        mean[j] = 0;
    for (int i = 0; i < matrix.rows; i++)
        vector_add_scaled(mean, 1.0F / (float)matrix.rows, matrix_row(matrix, i), matrix.cols);
}

float matrix_mean_square_length(Matrix matrix) {
    double sum = 0;
    for (int i = 0; i < matrix.rows; i++)
        sum += vector_dot(matrix_row(matrix, i), matrix_row(matrix, i), matrix.cols);
    return sum > 0 ? (float)(sum / matrix.rows) : 1;
}
