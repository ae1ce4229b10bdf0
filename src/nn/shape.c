#include "nn/shape.h"

#include "math/linear.h"

#include <string.h>

static void columns_backward(const Node *y) {
    int first = *(const int *)y->saved;
    for (int i = 0; i < y->grad.rows; i++)
        vector_add_scaled(matrix_row(y->in[0]->grad, i) + first, 1, matrix_row(y->grad, i),
                          y->grad.cols);
}

Node *nn_columns(Tape *tape, Node *x, int first, int count) {
    if (!x)
        return NULL;
    Node *y =
        tape_record(tape, x->value.rows, count, columns_backward, sizeof first, x, NULL, NULL);
    if (!y)
        return NULL;
    *(int *)y->saved = first;
    for (int i = 0; i < y->value.rows; i++)
        memcpy(matrix_row(y->value, i), matrix_row(x->value, i) + first, count * sizeof(float));
    return y;
}

static void stack_backward(const Node *y) {
    Node *const *part = y->saved;
    for (int row = 0; row < y->grad.rows; row += (*part++)->value.rows) {
        Matrix grad = (*part)->grad;
        for (int i = 0; i < grad.rows; i++)
            vector_add_scaled(matrix_row(grad, i), 1, matrix_row(y->grad, row + i), grad.cols);
    }
}

Node *nn_stack(Tape *tape, Node *const *parts, int count) {
    int rows = 0, cols = 0;
    Node *trained = NULL; /* one such input is enough to give the result a grad */
    for (int p = 0; p < count; p++) {
        if (!parts[p])
            return NULL;
        rows += parts[p]->value.rows;
        cols = parts[p]->value.cols;
        trained = parts[p]->grad.data ? parts[p] : trained;
    }
    size_t bytes = count * sizeof(Node *);
    Node *y = tape_record(tape, rows, cols, stack_backward, bytes, trained, NULL, NULL);
    if (!y)
        return NULL;
    memcpy(y->saved, parts, bytes);
    for (int p = 0, row = 0; p < count; row += parts[p++]->value.rows)
        memcpy(matrix_row(y->value, row), parts[p]->value.data,
               matrix_size(parts[p]->value) * sizeof(float));
    return y;
}

Node *nn_detach(Tape *tape, const Node *x) {
    return x ? tape_constant(tape, x->value) : NULL;
}

Node *nn_filled(Tape *tape, int rows, int cols, float value) {
    Node *y = tape_input(tape, rows, cols);
    for (size_t i = 0; y && i < matrix_size(y->value); i++)
        y->value.data[i] = value;
    return y;
}

Node *nn_one_hot(Tape *tape, const int *classes, int rows, int cols) {
    Node *y = nn_filled(tape, rows, cols, 0);
    for (int i = 0; y && i < rows; i++)
        matrix_row(y->value, i)[classes[i]] = 1;
    return y;
}

Node *nn_picked(Tape *tape, const Node *source, const int *picks, int rows) {
    Node *y = source ? tape_input(tape, rows, source->value.cols) : NULL;
    for (int i = 0; y && i < rows; i++)
        memcpy(matrix_row(y->value, i), matrix_row(source->value, picks ? picks[i] : 0),
               y->value.cols * sizeof(float));
    return y;
}
