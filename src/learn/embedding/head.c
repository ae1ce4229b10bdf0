#include "learn/embedding/head.h"

#include "math/linear.h"
#include "math/pca.h"

#include <math.h>
#include <string.h>

const Setting head_settings[] = {
    {"embedding.columns", SETTING_INT, "24", "N", "Columns of the embedding", 1, 4096},
    {"embedding.width", SETTING_INT, "0", "N", "Width of two hidden layers; 0 is a linear head", 0,
     4096},
    {"embedding.dropout", SETTING_REAL, "0.1", "SHARE", "Dropout after each of them", 0, 0.9},
    {0},
};

enum { BLOCK_ROWS = 256 };               /* embedded at once */
static const float LEAST_WEIGHT = 0.01F; /* squared, beside the greatest */

Head head_declare(int columns, Grid grid, const Settings *settings, const Tensors *stored) {
    int width = settings_int(settings, "embedding.width");
    Head head = {parameters_new(), .columns = columns, .grid = grid};
    if (width)
        head.mlp = mlp_declare(head.parameters, "embedding.head", 3,
                               (int[]){2 * columns, width, width, columns});
    head.mlp.dropout = (float)settings_real(settings, "embedding.dropout");
    if (width && stored && !tensors_find(stored, "embedding.projection").data)
        return head;
    if (grid.cells)
        head.attention = parameters_declare(head.parameters, "embedding", "attention", 1,
                                            attention_weights(grid), 0);
    head.columns = MIN(columns, settings_int(settings, "embedding.columns"));
    head.projection = parameters_declare(head.parameters, "embedding", "projection", head.columns,
                                         columns + grid.width, 0);
    return head;
}

static void set_to_zero(Parameter parameter) {
    Matrix value = parameter_value(parameter);
    memset(value.data, 0, matrix_size(value) * sizeof(float));
}

bool head_initialise(Head *head, Random *random, GError **error) {
    if (!parameters_initialise(head->parameters, random, error))
        return false;
    Matrix projection = parameter_value(head->projection);
    for (int i = 0; i < projection.rows; i++)
        matrix_row(projection, i)[i] = 1;
    if (head->mlp.layers) {
        set_to_zero(head->mlp.linear[head->mlp.layers - 1].weight);
        set_to_zero(head->mlp.linear[head->mlp.layers - 1].bias);
    }
    return true;
}

void head_clear(Head *head) {
    g_clear_pointer(&head->parameters, parameters_free);
}

/* P is stored transposed, as is its gradient G, which loses (P'G + G'P) P' / 2. */
bool head_constrain_gradient(const Head *head, float *gradient, Matrix strain, GError **error) {
    Matrix axes = parameter_value(head->projection);
    Matrix slope = {axes.rows, axes.cols, gradient + head->projection.offset};
    g_auto(Matrix) along = {0};
    if (!matrix_alloc(&along, axes.rows, axes.rows, error))
        return false;
    matrix_multiply(along, -0.5F, slope, AS_IS, axes, TRANSPOSED, 0);
    matrix_multiply(along, -0.5F, axes, AS_IS, slope, TRANSPOSED, 1);
    matrix_multiply(slope, 1, along, AS_IS, axes, AS_IS, 1);
    vector_add_scaled(strain.data, 1, along.data, (int)matrix_size(along));
    return true;
}

void head_constrain(const Head *head) {
    Matrix axes = parameter_value(head->projection);
    for (int i = 0; i < axes.rows; i++) {
        float *axis = matrix_row(axes, i);
        for (int j = 0; j < i; j++)
            vector_add_scaled(axis, -vector_dot(axis, matrix_row(axes, j), axes.cols),
                              matrix_row(axes, j), axes.cols);
        matrix_normalise_rows(matrix_rows(axes, i, 1), 1);
    }
}

bool head_weigh_columns(const Head *head, Matrix strain, GError **error) {
    Matrix axes = parameter_value(head->projection);
    g_auto(Matrix) turn = {0}, before = {0};
    g_autofree float *values = g_new(float, axes.rows);
    if (!matrix_copy(&turn, strain, error) || !matrix_copy(&before, axes, error) ||
        !symmetric_eigen(turn, values, error))
        return false;
    float least = values[axes.rows - 1], range = values[0] - least;
    for (int i = 0; range > 0 && i < axes.rows; i++)
        matrix_normalise_rows(matrix_rows(turn, i, 1),
                              sqrtf(LEAST_WEIGHT + (values[i] - least) / range));
    matrix_multiply(axes, 1, turn, AS_IS, before, AS_IS, 0);
    return true;
}

HeadBatch head_batch_new(Tape *tape, int rows, const HeadInput *like) {
    Node *cells = like->grid.cells ? tape_input(tape, rows, like->cells.cols) : NULL;
    Node *first = tape_input(tape, rows, like->rows.cols);
    Node *second = tape_input(tape, rows, like->rows.cols);
    return second ? (HeadBatch){first, second, cells} : (HeadBatch){0};
}

void head_batch_set(HeadBatch batch, int at, const HeadInput *input, int row) {
    size_t bytes = input->rows.cols * sizeof(float);
    memcpy(matrix_row(batch.rows->value, at), matrix_row(input->rows, row), bytes);
    memcpy(matrix_row(batch.context->value, at),
           matrix_row(input->rows, MAX(row - input->context, 0)), bytes);
    if (batch.cells)
        memcpy(matrix_row(batch.cells->value, at), matrix_row(input->cells, row),
               input->cells.cols * sizeof(float));
}

Node *head_apply(Tape *tape, const Head *head, HeadBatch batch, Random *random) {
    Node *x = batch.rows;
    if (head->mlp.layers)
        x = nn_add(tape, x, mlp_apply(tape, &head->mlp, nn_concat(tape, x, batch.context), random));
    if (head->attention.set) {
        Node *seen = attend(tape, batch.cells, tape_parameter(tape, head->attention), head->grid);
        seen = nn_scale(tape, nn_normalise_rows(tape, seen), sqrtf((float)head->grid.width));
        x = nn_concat(tape, x, seen);
    }
    if (head->projection.set)
        x = nn_dots(tape, x, tape_parameter(tape, head->projection));
    return nn_normalise_rows(tape, x);
}

bool head_embed(const Head *head, const HeadInput *input, Matrix *embedded, GError **error) {
    int rows = input->rows.rows;
    if (!matrix_alloc(embedded, rows, head->columns, error))
        return false;
    g_autoptr(Tape) tape = tape_new(NULL);
    for (int first = 0; first < rows; first += BLOCK_ROWS) {
        Matrix block = matrix_rows(*embedded, first, MIN(BLOCK_ROWS, rows - first));
        tape_reset(tape);
        HeadBatch batch = head_batch_new(tape, block.rows, input);
        for (int i = 0; batch.rows && i < block.rows; i++)
            head_batch_set(batch, i, input, first + i);
        Node *result = head_apply(tape, head, batch, NULL);
        if (!tape_check(tape, error))
            return false;
        memcpy(block.data, result->value.data, matrix_size(block) * sizeof(float));
    }
    return true;
}
