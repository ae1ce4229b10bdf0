#include "math/soft_dtw.h"

#include "math/linear.h"

#include <math.h>
#include <string.h>

/* A path enters a cell from above, from the left, or across the corner. */
enum { WAYS = 3 };
static const int UP[WAYS] = {1, 0, 1}, LEFT[WAYS] = {0, 1, 1};

bool soft_dtw(Matrix cost, float gamma, float *value, Matrix visits, GError **error) {
    g_auto(Matrix) shares = {0}; /* of each way into each cell */
    if (!matrix_alloc(&shares, cost.rows, cost.cols * WAYS, error))
        return false;

    Matrix total = visits; /* the soft minimum up to each cell, until visits is needed */
    total.data[0] = cost.data[0];
    for (int i = 0; i < cost.rows; i++)
        for (int j = i == 0; j < cost.cols; j++) {
            float *share = matrix_row(shares, i) + j * WAYS;
            for (int way = 0; way < WAYS; way++)
                share[way] = i >= UP[way] && j >= LEFT[way]
                                 ? -matrix_row(total, i - UP[way])[j - LEFT[way]] / gamma
                                 : -INFINITY;
            matrix_row(total, i)[j] = matrix_row(cost, i)[j] - gamma * vector_softmax(share, WAYS);
        }
    size_t last = matrix_size(cost) - 1;
    *value = total.data[last];

    memset(visits.data, 0, last * sizeof(float));
    visits.data[last] = 1;
    for (int i = cost.rows - 1; i >= 0; i--)
        for (int j = cost.cols - 1; j >= 0; j--)
            for (int way = 0; way < WAYS; way++)
                if (i >= UP[way] && j >= LEFT[way])
                    matrix_row(visits, i - UP[way])[j - LEFT[way]] +=
                        matrix_row(visits, i)[j] * matrix_row(shares, i)[j * WAYS + way];
    return true;
}
