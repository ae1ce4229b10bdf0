#include "learn/embedding/input.h"

#include "learn/segmenters/rows.h"
#include "math/linear.h"
#include "math/pca.h"
#include "math/smooth.h"

#include <math.h>
#include <string.h>

const Setting head_input_settings[] = {
    {"embedding.axes", SETTING_INT, "128", "N", "Principal axes that the head is given", 1, 4096},
    {"embedding.floor", SETTING_REAL, "0.1", "SHARE",
     "Share of their mean variance that is added to each before whitening", 1e-4, 1e4},
    {"embedding.smoothing", SETTING_REAL, "0.06", "SHARE",
     "Sigma of the smoothing over time, as a share of a mean step", 0, 1},
    {"embedding.context", SETTING_REAL, "0.25", "SHARE",
     "How long before a row its context row lies, as a share of a mean step", 0, 10},
    {0},
};

static const float MOST_SIGMA = 64; /* in rows; time grows with it */

static bool grid_of(const Tensors *model, int columns, Grid *grid, GError **error) {
    Matrix stored = tensors_find(model, "reduce.cells");
    *grid = (Grid){0};
    if (!stored.data)
        return true;
    if (matrix_size(stored) != 2 || !(stored.data[0] >= 1 && stored.data[1] >= 1 &&
                                      stored.data[0] * stored.data[1] < (float)columns))
        return fail(error, ERROR_INPUT, "the tensor reduce.cells is damaged; learn again");
    *grid = (Grid){(int)stored.data[0], (int)stored.data[1]};
    return true;
}

/* Some columns of a recording, centred, with rows of that length. */
static bool standardise(Matrix features, int first, int count, float length, Matrix *rows,
                        GError **error) {
    g_auto(Matrix) part = {0};
    if (!matrix_alloc(&part, features.rows, count, error))
        return false;
    for (int t = 0; t < part.rows; t++)
        memcpy(matrix_row(part, t), matrix_row(features, t) + first, count * sizeof(float));
    if (!centre_recording(part, rows, error))
        return false;
    matrix_normalise_rows(*rows, length);
    return true;
}

static float sigma_of(const Settings *settings, float step_rows) {
    return fminf(step_rows * (float)settings_real(settings, "embedding.smoothing"), MOST_SIGMA);
}

bool head_input_fit(const EmbeddingProblem *problem, Tensors *model, GError **error) {
    Grid grid;
    if (!grid_of(model, problem->features->cols, &grid, error))
        return false;
    int cols = problem->features->cols - grid.cells * grid.width;
    float length = mean_step_rows(problem->features, problem->count, problem->steps);
    g_auto(Matrix) covariance = {0}, variances = {0}, rows = {0}, smooth = {0};
    if (!matrix_alloc(&covariance, cols, cols, error) || !matrix_alloc(&variances, 1, cols, error))
        return false;
    for (int i = 0; i < problem->count; i++) {
        if (!standardise(problem->features[i], 0, cols, 1, &rows, error) ||
            !matrix_alloc(&smooth, rows.rows, cols, error))
            return false;
        smooth_rows(smooth, rows, sigma_of(problem->settings, length));
        matrix_multiply(covariance, 1 / (float)rows.rows, smooth, TRANSPOSED, smooth, AS_IS, 1);
    }
    if (!symmetric_eigen(covariance, variances.data, error))
        return false;
    int kept = MIN(cols, MAX(settings_int(problem->settings, "embedding.axes"),
                             settings_int(problem->settings, "embedding.columns")));
    double floor = 1e-12;
    for (int a = 0; a < kept; a++)
        floor += settings_real(problem->settings, "embedding.floor") * variances.data[a] / kept;
    for (int a = 0; a < kept; a++)
        matrix_normalise_rows(matrix_rows(covariance, a, 1),
                              (float)(1 / sqrt(fmaxf(variances.data[a], 0) + floor)));
    return tensors_put_copy(model, "embedding.axes", matrix_rows(covariance, 0, kept), error) &&
           tensors_put_copy(model, "embedding.step_rows", (Matrix){1, 1, &length}, error);
}

bool head_input_prepare(const Tensors *model, const Settings *settings, Matrix features,
                        HeadInput *input, GError **error) {
    Matrix axes, length;
    g_auto(Matrix) rows = {0}, projected = {0};
    if (!grid_of(model, features.cols, &input->grid, error))
        return false;
    int in_cells = input->grid.cells * input->grid.width, cols = features.cols - in_cells;
    if (!tensors_need(model, "embedding.axes", -1, cols, &axes, error) ||
        !tensors_need(model, "embedding.step_rows", 1, 1, &length, error) ||
        !standardise(features, 0, cols, 1, &rows, error) ||
        !matrix_alloc(&projected, rows.rows, axes.rows, error) ||
        !matrix_alloc(&input->rows, rows.rows, axes.rows, error))
        return false;
    matrix_multiply(projected, 1, rows, AS_IS, axes, TRANSPOSED, 0);
    smooth_rows(input->rows, projected, sigma_of(settings, length.data[0]));
    matrix_normalise_rows(input->rows, sqrtf((float)axes.rows));
    double context = ceil(length.data[0] * settings_real(settings, "embedding.context"));
    input->context = (int)fmin(fmax(context, 0), rows.rows);
    if (!in_cells)
        return true;
    if (!standardise(features, cols, in_cells, sqrtf((float)in_cells), &rows, error) ||
        !matrix_alloc(&input->cells, rows.rows, in_cells, error))
        return false;
    smooth_rows(input->cells, rows, sigma_of(settings, length.data[0]));
    return true;
}

void head_input_clear(HeadInput *input) {
    matrix_clear(&input->rows);
    matrix_clear(&input->cells);
}

float *head_input_noise_new(const HeadInput *inputs, int count) {
    int cols = inputs->rows.cols;
    float *noise = g_new0(float, cols);
    for (const HeadInput *each = inputs; each < inputs + count; each++)
        for (int row = 0; row < each->rows.rows; row++)
            for (int c = 0; c < cols; c++) {
                float value = matrix_row(each->rows, row)[c];
                noise[c] += value * value / (float)each->rows.rows / (float)count;
            }
    float most = noise[vector_argmax(noise, cols)];
    for (int c = 0; c < cols; c++)
        noise[c] = sqrtf(most - noise[c]);
    return noise;
}
