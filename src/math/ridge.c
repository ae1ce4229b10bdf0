#include "math/ridge.h"

#include "math/linear.h"
#include "math/pca.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>

bool ridge_whitening(Matrix rows, float penalty, Matrix *axes, GError **error) {
    g_auto(Matrix) values = {0};
    if (!matrix_alloc(axes, rows.cols, rows.cols, error) ||
        !matrix_alloc(&values, 1, rows.cols, error))
        return false;
    matrix_multiply(*axes, 1, rows, TRANSPOSED, rows, AS_IS, 0);
    if (!symmetric_eigen(*axes, values.data, error))
        return false;
    for (int i = 0; i < axes->rows; i++)
        matrix_normalise_rows(matrix_rows(*axes, i, 1),
                              1 / sqrtf(fmaxf(values.data[i], 0) + penalty));
    return true;
}

bool ridge_whiten_rows(Matrix rows, float penalty, GError **error) {
    g_auto(Matrix) squares = {0};
    int size = rows.cols;
    if (!matrix_alloc(&squares, size, size, error))
        return false;
    matrix_multiply(squares, 1, rows, TRANSPOSED, rows, AS_IS, 0);
    for (int i = 0; i < size; i++)
        matrix_row(squares, i)[i] += penalty;
    g_auto(SerialBlas) serial = serial_blas_begin();
    /* LAPACK's columns are our rows. */
    if (LAPACKE_spotrf(LAPACK_COL_MAJOR, 'L', size, squares.data, size) != 0)
        return fail(error, ERROR_INPUT,
                    "the features are too large to compute with; scale them down");
    cblas_strsm(CblasColMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, size, rows.rows,
                1, squares.data, size, rows.data, size);
    return true;
}

bool ridge_fit(Matrix rows, Matrix targets, float penalty, Matrix *weights, GError **error) {
    g_auto(Matrix) axes = {0}, whitened = {0};
    if (!ridge_whitening(rows, penalty, &axes, error) ||
        !matrix_alloc(weights, targets.cols, rows.cols, error) ||
        !matrix_alloc(&whitened, targets.cols, rows.cols, error))
        return false;
    matrix_multiply(*weights, 1, targets, TRANSPOSED, rows, AS_IS, 0);
    matrix_multiply(whitened, 1, *weights, AS_IS, axes, TRANSPOSED, 0);
    matrix_multiply(*weights, 1, whitened, AS_IS, axes, AS_IS, 0);
    return true;
}
