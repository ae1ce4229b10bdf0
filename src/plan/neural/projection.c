#include "plan/neural/projection.h"

#include "math/linear.h"
#include "math/pca.h"

#include <math.h>

/* An axis is divided by its variance to this power: 0 lets the first few axes drown the rest,
 * and 0.5, which whitens, makes the noise in the last ones as loud as they. */
static const float WHITENING = 0.15F;

static void scale_axes(Matrix found, const float *variances, Matrix axes) {
    float total = 0;
    for (int i = 0; i < found.rows; i++)
        total += variances[i] > 0 ? powf(variances[i], 1 - 2 * WHITENING) : 0;
    for (int i = 0; i < found.rows; i++)
        if (variances[i] > 0)
            vector_add_scaled(matrix_row(axes, i),
                              powf(variances[i], -WHITENING) * sqrtf((float)axes.rows / total),
                              matrix_row(found, i), axes.cols);
}

bool projection_fit(Matrix rows, int size, const char *name, Tensors *tensors, GError **error) {
    g_auto(Matrix) centred = {0}, mean = {0}, found = {0}, axes = {0};
    g_autofree float *variances = g_new0(float, size);
    if (!matrix_copy(&centred, rows, error) || !matrix_alloc(&mean, 1, rows.cols, error) ||
        !matrix_alloc(&axes, size, rows.cols, error))
        return false;
    pca_centre(centred, mean.data);
    if (!pca_axes(centred, size, &found, variances, error))
        return false;
    scale_axes(found, variances, axes);
    g_autofree char *mean_name = g_strconcat(name, ".mean", NULL);
    g_autofree char *axes_name = g_strconcat(name, ".axes", NULL);
    tensors_take(tensors, mean_name, &mean);
    tensors_take(tensors, axes_name, &axes);
    return true;
}

bool projection_find(const Tensors *tensors, const char *name, int width, int size,
                     Projection *projection, GError **error) {
    g_autofree char *mean_name = g_strconcat(name, ".mean", NULL);
    g_autofree char *axes_name = g_strconcat(name, ".axes", NULL);
    return tensors_need(tensors, mean_name, 1, width, &projection->mean, error) &&
           tensors_need(tensors, axes_name, size, width, &projection->axes, error);
}

void projection_apply(Projection projection, Matrix rows, Matrix projected) {
    for (int i = 0; i < rows.rows; i++)
        vector_add_scaled(matrix_row(rows, i), -1, projection.mean.data, rows.cols);
    matrix_multiply(projected, 1, rows, AS_IS, projection.axes, TRANSPOSED, 0);
}
