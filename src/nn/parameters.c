#include "nn/parameters.h"

#include <string.h>

typedef struct {
    char *name;
    Parameter parameter;
    float bound;
} Declared;

static void declared_clear(void *declared) {
    g_free(((Declared *)declared)->name);
}

static const Declared *declared_at(const Parameters *parameters, guint index) {
    return &g_array_index(parameters->declared, Declared, index);
}

Parameters *parameters_new(void) {
    Parameters *parameters = g_new0(Parameters, 1);
    parameters->declared = g_array_new(false, false, sizeof(Declared));
    g_array_set_clear_func(parameters->declared, declared_clear);
    return parameters;
}

void parameters_free(Parameters *parameters) {
    if (!parameters)
        return;
    g_array_unref(parameters->declared);
    g_free(parameters->values);
    g_free(parameters);
}

Parameter parameters_declare(Parameters *parameters, const char *name, const char *part, int rows,
                             int cols, float bound) {
    Declared declared = {
        g_strconcat(name, ".", part, NULL), {parameters, parameters->size, rows, cols}, bound};
    g_array_append_val(parameters->declared, declared);
    parameters->size += (size_t)rows * (size_t)cols;
    return declared.parameter;
}

static bool allocate_values(Parameters *parameters, GError **error) {
    g_free(parameters->values);
    parameters->values = alloc_new(float, parameters->size, error);
    return parameters->values != NULL;
}

bool parameters_initialise(Parameters *parameters, Random *random, GError **error) {
    if (!allocate_values(parameters, error))
        return false;
    for (guint p = 0; p < parameters->declared->len; p++) {
        const Declared *declared = declared_at(parameters, p);
        Matrix value = parameter_value(declared->parameter);
        for (size_t i = 0; i < matrix_size(value); i++)
            value.data[i] = declared->bound * (float)(2 * random_uniform(random) - 1);
    }
    return true;
}

bool parameters_load(Parameters *parameters, const Tensors *tensors, GError **error) {
    /* Shapes first, so that a damaged model cannot ask for more memory than its file holds. */
    Matrix stored;
    for (guint p = 0; p < parameters->declared->len; p++) {
        const Declared *declared = declared_at(parameters, p);
        if (!tensors_need(tensors, declared->name, declared->parameter.rows,
                          declared->parameter.cols, &stored, error))
            return false;
    }
    if (!allocate_values(parameters, error))
        return false;
    for (guint p = 0; p < parameters->declared->len; p++) {
        const Declared *declared = declared_at(parameters, p);
        stored = tensors_find(tensors, declared->name);
        memcpy(parameter_value(declared->parameter).data, stored.data,
               matrix_size(stored) * sizeof(float));
    }
    return true;
}

bool parameters_save(const Parameters *parameters, Tensors *tensors, GError **error) {
    for (guint p = 0; p < parameters->declared->len; p++) {
        const Declared *declared = declared_at(parameters, p);
        if (!tensors_put_copy(tensors, declared->name, parameter_value(declared->parameter), error))
            return false;
    }
    return true;
}
