/* Keeps each cell of the backbone's grid by itself, after the reduced columns, for a head that
 * attends to them. All cells share their axes, so a thing has the same values wherever it is. */
#pragma once

#include "base/tensors.h"

/* `rows` are centred, and their first `columns` are a class token and then `cells` cells. Adds
 * `kept` axes for each cell to `axes`, and "reduce.cells", which holds those two numbers. */
bool reduce_grid_fit(Tensors *model, Matrix rows, int columns, int cells, int kept, Matrix *axes,
                     GError **error);
