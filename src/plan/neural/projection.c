#include "plan/neural/projection.h"

#include "math/linear.h"
#include "math/pca.h"

#include <math.h>

/* An axis is divided by its variance to this power: 0 lets the first few axes drown the rest,
 * and 0.5, which whitens, makes the noise in the last ones as loud as they. */
static const float WHITENING = 0.15F;

/* An axis counts in full when the labels' means have well over the second of these variances along
 * it, in units of their scatter. One where they have none keeps a little, for what no label says.
 * No axis gets a variance over 1. */
static const float LEAST_SPREAD = 0.03F, CLEAR_SPREAD = 0.2F;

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

static void store(Tensors *tensors, const char *name, Matrix *mean, Matrix *axes) {
    g_autofree char *mean_name = g_strconcat(name, ".mean", NULL);
    g_autofree char *axes_name = g_strconcat(name, ".axes", NULL);
    tensors_take(tensors, mean_name, mean);
    tensors_take(tensors, axes_name, axes);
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
    store(tensors, name, &mean, &axes);
    return true;
}

bool projection_fit_steps(Matrix rows, const Shown *shown, int labels, int size, const char *name,
                          Tensors *tensors, GError **error) {
    g_auto(PictureEmissions) pictures = {0};
    g_auto(Matrix) all = {0}, centred = {0}, along = {0}, found = {0}, axes = {0};
    g_autofree float *spreads = g_new(float, rows.cols);
    if (!picture_emissions_fit(&pictures, rows, shown, labels, 1, error) ||
        !picture_axes(&pictures, &all, spreads, error) || !matrix_copy(&centred, rows, error) ||
        !matrix_alloc(&along, rows.rows, rows.cols, error) ||
        !matrix_alloc(&axes, size, rows.cols, error))
        return false;
    for (int i = 0; i < all.rows; i++) {
        float weight =
            sqrtf((spreads[i] + LEAST_SPREAD) / (spreads[i] + CLEAR_SPREAD) / (1 + spreads[i]));
        for (int c = 0; c < all.cols; c++)
            matrix_row(all, i)[c] *= weight;
    }
    projection_apply((Projection){pictures.centre, all}, centred, along);
    g_autofree float *variances = g_new0(float, size);
    if (!pca_axes(along, size, &found, variances, error))
        return false;
    float total = 0;
    for (int i = 0; i < found.rows; i++)
        total += variances[i];
    matrix_multiply(matrix_rows(axes, 0, found.rows), total > 0 ? sqrtf((float)size / total) : 0,
                    found, AS_IS, all, AS_IS, 0);
    store(tensors, name, &pictures.centre, &axes);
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
