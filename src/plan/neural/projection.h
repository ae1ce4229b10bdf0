/* Features brought to a width and a scale that suit a small network. */
#pragma once

#include "base/tensors.h"
#include "model/pictures.h"

/* (row - mean) * axes'. It is a view of two tensors. */
typedef struct {
    Matrix mean, axes;
} Projection;

/* Adds "NAME.mean" and "NAME.axes": the rows' first `size` principal axes, scaled so that the
 * projected values have a mean square of 1. Axes that the rows lack are zero. */
bool projection_fit(Matrix rows, int size, const char *name, Tensors *tensors, GError **error);
/* The same with the axes that best tell the rows' labels apart, in the metric of the step model's
 * emissions, and after those the ones along which the rows vary most. */
bool projection_fit_steps(Matrix rows, const Shown *shown, int labels, int size, const char *name,
                          Tensors *tensors, GError **error);
bool projection_find(const Tensors *tensors, const char *name, int width, int size,
                     Projection *projection, GError **error);

/* It centres the rows in place. */
void projection_apply(Projection projection, Matrix rows, Matrix projected);
