/* A network's weights, in one allocation so that an optimiser is one loop. Declare them all, then
 * either initialise or load them. */
#pragma once

#include "base/random.h"
#include "base/tensors.h"

typedef struct {
    size_t size;
    float *values; /* NULL until initialised or loaded */
    GArray *declared;
} Parameters;

/* One matrix of a set. */
typedef struct {
    const Parameters *set;
    size_t offset;
    int rows, cols;
} Parameter;

Parameters *parameters_new(void);
void parameters_free(Parameters *parameters);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Parameters, parameters_free)

/* It will start uniform between -bound and bound, and is stored as the tensor "NAME.PART". */
Parameter parameters_declare(Parameters *parameters, const char *name, const char *part, int rows,
                             int cols, float bound);

bool parameters_initialise(Parameters *parameters, Random *random, GError **error);
bool parameters_load(Parameters *parameters, const Tensors *tensors, GError **error);
bool parameters_save(const Parameters *parameters, Tensors *tensors, GError **error);

static inline Matrix parameter_value(Parameter parameter) {
    return (Matrix){parameter.rows, parameter.cols, parameter.set->values + parameter.offset};
}
