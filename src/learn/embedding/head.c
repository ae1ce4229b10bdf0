#include "learn/embedding/head.h"

#include <string.h>

const Setting head_settings[] = {
    {"embedding.width", SETTING_INT, "128", "N", "Width of the head's two hidden layers", 1, 4096},
    {"embedding.dropout", SETTING_REAL, "0.1", "SHARE", "Dropout after each of them", 0, 0.9},
    {0},
};

Head head_declare(int columns, const Settings *settings) {
    int width = settings_int(settings, "embedding.width");
    Head head = {parameters_new()};
    head.mlp = mlp_declare(head.parameters, "embedding.head", 3,
                           (int[]){2 * columns, width, width, columns});
    head.mlp.dropout = (float)settings_real(settings, "embedding.dropout");
    return head;
}

static void set_to_zero(Parameter parameter) {
    Matrix value = parameter_value(parameter);
    memset(value.data, 0, matrix_size(value) * sizeof(float));
}

bool head_initialise(Head *head, Random *random, GError **error) {
    if (!parameters_initialise(head->parameters, random, error))
        return false;
    Linear last = head->mlp.linear[head->mlp.layers - 1];
    set_to_zero(last.weight);
    set_to_zero(last.bias);
    return true;
}

void head_clear(Head *head) {
    g_clear_pointer(&head->parameters, parameters_free);
}

HeadBatch head_batch_new(Tape *tape, int rows, int columns) {
    Node *first = tape_input(tape, rows, columns), *second = tape_input(tape, rows, columns);
    return second ? (HeadBatch){first, second} : (HeadBatch){0};
}

void head_batch_set(HeadBatch batch, int at, const HeadInput *input, int row) {
    size_t bytes = input->rows.cols * sizeof(float);
    memcpy(matrix_row(batch.rows->value, at), matrix_row(input->rows, row), bytes);
    memcpy(matrix_row(batch.context->value, at),
           matrix_row(input->rows, MAX(row - input->context, 0)), bytes);
}

Node *head_apply(Tape *tape, const Head *head, HeadBatch batch, Random *random) {
    Node *change = mlp_apply(tape, &head->mlp, nn_concat(tape, batch.rows, batch.context), random);
    return nn_normalise_rows(tape, nn_add(tape, batch.rows, change));
}
