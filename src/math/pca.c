#include "math/pca.h"

#include "base/random.h"
#include "math/linear.h"

#include <lapacke.h>
#include <math.h>
#include <string.h>

enum {
    EXACT_COLUMNS = 512, /* up to here, decomposing the whole covariance is as quick */
    SPARE_AXES = 16,     /* carried along, so that the last axes wanted converge too */
    ITERATIONS = 2,      /* each costs two products with the rows, and sharpens the weak axes */
};

void pca_centre(Matrix rows, float *mean) {
    matrix_mean_row(rows, mean);
    for (int i = 0; i < rows.rows; i++)
        vector_add_scaled(matrix_row(rows, i), -1, mean, rows.cols);
}

static bool check_lapack(int status, GError **error) {
    if (status == LAPACK_WORK_MEMORY_ERROR)
        return fail(error, ERROR_MEMORY, "out of memory");
    return status == 0 ||
           fail(error, ERROR_INPUT, "the features are too large to compute with; scale them down");
}

static void swap_floats(float *a, float *b, int size) {
    for (int i = 0; i < size; i++) {
        float kept = a[i];
        a[i] = b[i];
        b[i] = kept;
    }
}

static void make_largest_entry_positive(float *vector, int size) {
    float largest = 0;
    for (int i = 0; i < size; i++)
        if (fabsf(vector[i]) > fabsf(largest))
            largest = vector[i];
    for (int i = 0; largest < 0 && i < size; i++)
        vector[i] = -vector[i];
}

bool symmetric_eigen(Matrix matrix, float *values, GError **error) {
    int size = matrix.rows;
    /* LAPACK's columns are our rows. */
    if (!check_lapack(LAPACKE_ssyevd(LAPACK_COL_MAJOR, 'V', 'L', size, matrix.data, size, values),
                      error))
        return false;
    for (int i = 0, j = size - 1; i < j; i++, j--) {
        swap_floats(matrix_row(matrix, i), matrix_row(matrix, j), size);
        swap_floats(values + i, values + j, 1);
    }
    for (int i = 0; i < size; i++)
        make_largest_entry_positive(matrix_row(matrix, i), size);
    return true;
}

/* Fills axes, which has a row for each axis wanted. */
static bool exact_axes(Matrix rows, Matrix axes, float *variances, GError **error) {
    g_auto(Matrix) covariance = {0}, values = {0};
    if (!matrix_alloc(&covariance, rows.cols, rows.cols, error) ||
        !matrix_alloc(&values, 1, rows.cols, error))
        return false;
    matrix_multiply(covariance, 1 / (float)MAX(rows.rows, 1), rows, TRANSPOSED, rows, AS_IS, 0);
    if (!symmetric_eigen(covariance, values.data, error))
        return false;
    memcpy(axes.data, covariance.data, matrix_size(axes) * sizeof(float));
    for (int i = 0; variances && i < axes.rows; i++)
        variances[i] = fmaxf(values.data[i], 0);
    return true;
}

static bool orthonormalise_rows(Matrix basis, GError **error) {
    g_autofree float *tau = alloc_new(float, basis.rows, error);
    int m = basis.cols, n = basis.rows;
    return tau && check_lapack(LAPACKE_sgeqrf(LAPACK_COL_MAJOR, m, n, basis.data, m, tau), error) &&
           check_lapack(LAPACKE_sorgqr(LAPACK_COL_MAJOR, m, n, n, basis.data, m, tau), error);
}

static bool iterated_axes(Matrix rows, Matrix axes, float *variances, GError **error) {
    int size = MIN(MIN(axes.rows + SPARE_AXES, rows.cols), MAX(rows.rows, 1));
    int found = MIN(size, axes.rows);
    g_auto(Matrix) basis = {0}, projected = {0}, rotation = {0};
    if (!matrix_alloc(&basis, size, rows.cols, error) ||
        !matrix_alloc(&projected, rows.rows, size, error) ||
        !matrix_alloc(&rotation, found, size, error))
        return false;

    Random random = random_seeded(0, 0);
    for (size_t i = 0; i < matrix_size(projected); i++)
        projected.data[i] = (float)random_uniform(&random) - 0.5F;
    for (int i = 0; i <= ITERATIONS; i++) {
        matrix_multiply(basis, 1, projected, TRANSPOSED, rows, AS_IS, 0);
        if (!orthonormalise_rows(basis, error))
            return false;
        matrix_multiply(projected, 1, rows, AS_IS, basis, TRANSPOSED, 0);
    }
    if (!exact_axes(projected, rotation, variances, error))
        return false;
    matrix_multiply(matrix_rows(axes, 0, found), 1, rotation, AS_IS, basis, AS_IS, 0);
    for (int i = found; variances && i < axes.rows; i++)
        variances[i] = 0;
    return true;
}

bool pca_axes(Matrix rows, int count, Matrix *axes, float *variances, GError **error) {
    if (!matrix_alloc(axes, MIN(count, rows.cols), rows.cols, error))
        return false;
    return rows.cols <= EXACT_COLUMNS ? exact_axes(rows, *axes, variances, error)
                                      : iterated_axes(rows, *axes, variances, error);
}
