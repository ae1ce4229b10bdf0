#include "learn/embedding/agreement.h"

#include "math/distances.h"

#include <string.h>

enum { MOST_PAIRS = 24, MOST_MOMENTS = 128 };

static bool embed_moments(const Head *head, const HeadInput *input, Matrix *moments,
                          GError **error) {
    if (!head_embed(head, input, moments, error))
        return false;
    int rows = moments->rows;
    moments->rows = MIN(rows, MOST_MOMENTS);
    for (int i = 0; i < moments->rows; i++)
        memmove(matrix_row(*moments, i),
                moments->data + (size_t)i * rows / moments->rows * moments->cols,
                moments->cols * sizeof(float));
    return true;
}

static double tau_of(Matrix distances) {
    int nearest[MOST_MOMENTS], agreeing = 0, count = distances.rows;
    for (int i = 0; i < count; i++) {
        nearest[i] = strided_argmin(matrix_row(distances, i), distances.cols, 1);
        for (int j = 0; j < i; j++)
            agreeing += (nearest[j] < nearest[i]) - (nearest[j] > nearest[i]);
    }
    return 2.0 * agreeing / MAX(count * (count - 1), 1);
}

bool head_order_agreement(const Head *head, InputSet held, InputSet others, double *tau,
                          GError **error) {
    int count = (int)MIN((int64_t)held.count * others.count, MOST_PAIRS);
    g_auto(Matrix) x = {0}, y = {0}, distances = {0};
    *tau = 0;
    for (int i = 0; i < count; i++) {
        if (!embed_moments(head, &held.inputs[i % held.count], &x, error) ||
            !embed_moments(head, &others.inputs[(i + i / held.count) % others.count], &y, error) ||
            !matrix_alloc(&distances, x.rows, y.rows, error))
            return false;
        squared_distances(distances, x, y);
        *tau += tau_of(distances) / count;
    }
    return true;
}
