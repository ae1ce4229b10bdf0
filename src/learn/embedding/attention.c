#include "learn/embedding/attention.h"

#include "math/linear.h"

#include <math.h>
#include <string.h>

static void attend_backward(const Node *y) {
    int width = y->value.cols, count = y->in[0]->value.cols / width;
    float *slope = y->in[1]->grad.data;
    for (int i = 0; i < y->value.rows; i++) {
        Matrix cells = {count, width, matrix_row(y->in[0]->value, i)};
        const float *shares = (const float *)y->saved + (size_t)i * count;
        float mean = 0;
        for (int g = 0; g < count; g++)
            mean += shares[g] * vector_dot(matrix_row(y->grad, i), matrix_row(cells, g), width);
        for (int g = 0; g < count; g++) {
            const float *cell = matrix_row(cells, g);
            float of_score = shares[g] * (vector_dot(matrix_row(y->grad, i), cell, width) - mean);
            vector_add_scaled(slope, of_score / sqrtf((float)width), cell, width);
            slope[width] += of_score * vector_dot(cell, cell, width) / (float)width;
            slope[width + 1 + g] += of_score;
        }
    }
}

Node *attend(Tape *tape, Node *cells, Node *weights, Grid grid) {
    if (!cells || !weights)
        return NULL;
    int rows = cells->value.rows, width = grid.width;
    Node *y = tape_record(tape, rows, width, attend_backward, sizeof(float) * rows * grid.cells,
                          cells, weights, NULL);
    const float *query = weights->value.data, *biases = query + width + 1;
    for (int i = 0; y && i < rows; i++) {
        Matrix own = {grid.cells, width, matrix_row(cells->value, i)};
        float *shares = (float *)y->saved + (size_t)i * grid.cells;
        for (int g = 0; g < grid.cells; g++) {
            const float *cell = matrix_row(own, g);
            shares[g] = vector_dot(query, cell, width) / sqrtf((float)width) + biases[g] +
                        (1 + query[width]) * vector_dot(cell, cell, width) / (float)width;
        }
        vector_softmax(shares, grid.cells);
        memset(matrix_row(y->value, i), 0, width * sizeof(float));
        for (int g = 0; g < grid.cells; g++)
            vector_add_scaled(matrix_row(y->value, i), shares[g] - 1 / (float)grid.cells,
                              matrix_row(own, g), width);
    }
    return y;
}
