#include "support/json_matrix.h"

Matrix json_matrix(const json_t *object, const char *key) {
    const json_t *rows = json_object_get(object, key);
    Matrix matrix = {0};
    if (rows)
        assert_ok(matrix_alloc(&matrix, (int)json_array_size(rows),
                               (int)json_array_size(json_array_get(rows, 0)), &error));
    for (int i = 0; i < matrix.rows; i++)
        for (int j = 0; j < matrix.cols; j++)
            matrix_row(matrix, i)[j] =
                (float)json_number_value(json_array_get(json_array_get(rows, i), j));
    return matrix;
}
