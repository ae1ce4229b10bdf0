/* Named matrices: everything that a model has learned. nn/safetensors.h stores them. */
#pragma once

#include "base/matrix.h"

typedef struct Tensors Tensors;

Tensors *tensors_new(void);
void tensors_free(Tensors *tensors);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tensors, tensors_free)

/* Takes the matrix's data and leaves it empty. A tensor of the same name is replaced. */
void tensors_take(Tensors *tensors, const char *name, Matrix *matrix);
bool tensors_put_copy(Tensors *tensors, const char *name, Matrix matrix, GError **error);

/* Removes those whose names start so. */
void tensors_remove(Tensors *tensors, const char *prefix);

/* A view, whose data is NULL when there is no such tensor. */
Matrix tensors_find(const Tensors *tensors, const char *name);

/* A view of a tensor that must be there in this shape; -1 accepts any size. Tensors come from
 * users' disks, so code that loads a model goes through this. */
bool tensors_need(const Tensors *tensors, const char *name, int rows, int cols, Matrix *view,
                  GError **error);

/* The names in sorted order. Free the array, not the names. */
const char **tensors_names_new(const Tensors *tensors);
