#include "learn/reduce_grid.h"

#include "math/linear.h"
#include "math/pca.h"

#include <math.h>
#include <string.h>

bool reduce_grid_fit(Tensors *model, Matrix rows, int columns, int cells, int kept, Matrix *axes,
                     GError **error) {
    if (cells < 2 || columns % (1 + cells) || !axes->data)
        return fail(error, ERROR_USAGE,
                    "reduce.cells needs one camera, and DINOv2 or an ONNX model that gives tokens "
                    "or a map; leave it out");
    int width = columns / (1 + cells);
    kept = MIN(kept, width);
    g_auto(Matrix) tokens = {0}, own = {0}, all = {0};
    g_autofree float *variances = g_new(float, kept);
    if (!matrix_alloc(&tokens, rows.rows * cells, width, error) ||
        !matrix_alloc(&all, axes->rows + cells * kept, axes->cols, error))
        return false;
    for (int t = 0; t < rows.rows; t++)
        memcpy(matrix_row(tokens, t * cells), matrix_row(rows, t) + width,
               sizeof(float) * cells * width);
    if (!pca_axes(tokens, kept, &own, variances, error))
        return false;
    memcpy(all.data, axes->data, matrix_size(*axes) * sizeof(float));
    for (int g = 0; g < cells; g++)
        for (int a = 0; a < kept; a++)
            vector_add_scaled(matrix_row(all, axes->rows + g * kept + a) + (1 + g) * width,
                              1 / sqrtf(variances[a] + 1e-3F * variances[0] + 1e-20F),
                              matrix_row(own, a), width);
    return matrix_copy(axes, all, error) &&
           tensors_put_copy(model, "reduce.cells",
                            (Matrix){1, 2, (float[]){(float)cells, (float)kept}}, error);
}
