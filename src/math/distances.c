#include "math/distances.h"

#include "math/linear.h"

void squared_distances(Matrix distances, Matrix a, Matrix b) {
    if (a.rows == 0)
        return;
    /* The last row holds the lengths of b's rows until its own turn comes. */
    float *b_squares = matrix_row(distances, a.rows - 1);
    for (int j = 0; j < b.rows; j++)
        b_squares[j] = vector_dot(matrix_row(b, j), matrix_row(b, j), b.cols);
    for (int i = 0; i < a.rows; i++) {
        float a_square = vector_dot(matrix_row(a, i), matrix_row(a, i), a.cols);
        for (int j = 0; j < b.rows; j++)
            matrix_row(distances, i)[j] = a_square + b_squares[j];
    }
    matrix_multiply(distances, -2, a, AS_IS, b, TRANSPOSED, 1);
    for (size_t i = 0; i < matrix_size(distances); i++)
        distances.data[i] = MAX(distances.data[i], 0); /* rounding can go below */
}

/* own_slope += 2 (diag(S 1) own - S other), where S is the slope with own's rows as its rows. */
static void add_slope(Matrix own_slope, Matrix slope, Transpose slope_is, Matrix own,
                      Matrix other) {
    int down = slope_is == AS_IS ? slope.cols : 1, along = slope_is == AS_IS ? 1 : slope.cols;
    for (int i = 0; i < own.rows; i++) {
        float sum = 0;
        for (int j = 0; j < other.rows; j++)
            sum += slope.data[(size_t)i * down + (size_t)j * along];
        vector_add_scaled(matrix_row(own_slope, i), 2 * sum, matrix_row(own, i), own.cols);
    }
    matrix_multiply(own_slope, -2, slope, slope_is, other, AS_IS, 1);
}

void squared_distances_backward(Matrix slope, Matrix a, Matrix b, Matrix a_slope, Matrix b_slope) {
    if (a_slope.data)
        add_slope(a_slope, slope, AS_IS, a, b);
    if (b_slope.data)
        add_slope(b_slope, slope, TRANSPOSED, b, a);
}

int strided_argmin(const float *values, int count, int stride) {
    int best = 0;
    for (int i = 1; i < count; i++)
        if (values[(size_t)i * stride] < values[(size_t)best * stride])
            best = i;
    return best;
}
