#include "base/tensors.h"

#include <stdlib.h>
#include <string.h>

struct Tensors {
    GHashTable *by_name;
};

static void boxed_matrix_free(void *matrix) {
    matrix_clear(matrix);
    g_free(matrix);
}

Tensors *tensors_new(void) {
    Tensors *tensors = g_new(Tensors, 1);
    tensors->by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, boxed_matrix_free);
    return tensors;
}

void tensors_free(Tensors *tensors) {
    if (tensors)
        g_hash_table_unref(tensors->by_name);
    g_free(tensors);
}

void tensors_take(Tensors *tensors, const char *name, Matrix *matrix) {
    Matrix *boxed = g_new(Matrix, 1);
    *boxed = matrix_steal(matrix);
    g_hash_table_insert(tensors->by_name, g_strdup(name), boxed);
}

bool tensors_put_copy(Tensors *tensors, const char *name, Matrix matrix, GError **error) {
    Matrix copy = {0};
    if (!matrix_copy(&copy, matrix, error))
        return false;
    tensors_take(tensors, name, &copy);
    return true;
}

static gboolean has_prefix(void *name, void *matrix G_GNUC_UNUSED, void *prefix) {
    return g_str_has_prefix(name, prefix);
}

void tensors_remove(Tensors *tensors, const char *prefix) {
    g_hash_table_foreach_remove(tensors->by_name, has_prefix, (char *)prefix);
}

Matrix tensors_find(const Tensors *tensors, const char *name) {
    const Matrix *found = g_hash_table_lookup(tensors->by_name, name);
    return found ? *found : (Matrix){0};
}

bool tensors_need(const Tensors *tensors, const char *name, int rows, int cols, Matrix *view,
                  GError **error) {
    *view = tensors_find(tensors, name);
    if (view->data && (rows < 0 || rows == view->rows) && (cols < 0 || cols == view->cols))
        return true;
    return fail(error, ERROR_INPUT,
                "the stored model's tensor '%s' is missing or does not fit its settings; restore "
                "the procedure from a copy, or learn it again",
                name);
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

const char **tensors_names_new(const Tensors *tensors) {
    guint count = 0;
    const char **names = (const char **)g_hash_table_get_keys_as_array(tensors->by_name, &count);
    qsort(names, count, sizeof *names, compare_names);
    return names;
}
