#include "learn/embedding/input.h"

#include "learn/segmenters/rows.h"
#include "math/linear.h"
#include "math/pca.h"
#include "math/smooth.h"

#include <math.h>

const Setting head_input_settings[] = {
    {"embedding.columns", SETTING_INT, "32", "N", "Columns of the embedding", 1, 4096},
    {"embedding.smoothing", SETTING_REAL, "0.06", "SHARE",
     "Sigma of the smoothing over time, as a share of a mean step", 0, 1},
    {"embedding.context", SETTING_REAL, "0.25", "SHARE",
     "How long before a row its context row lies, as a share of a mean step", 0, 10},
    {0},
};

static const float MOST_SIGMA = 64; /* in rows; time grows with it */

static bool standardise(Matrix features, Matrix *rows, GError **error) {
    if (!centre_recording(features, rows, error))
        return false;
    matrix_normalise_rows(*rows, 1);
    return true;
}

bool head_input_fit(const EmbeddingProblem *problem, Tensors *model, GError **error) {
    int cols = problem->features[0].cols;
    g_auto(Matrix) covariance = {0}, variances = {0}, rows = {0};
    if (!matrix_alloc(&covariance, cols, cols, error) || !matrix_alloc(&variances, 1, cols, error))
        return false;
    for (int i = 0; i < problem->count; i++) {
        if (!standardise(problem->features[i], &rows, error))
            return false;
        matrix_multiply(covariance, 1 / (float)rows.rows, rows, TRANSPOSED, rows, AS_IS, 1);
    }
    int kept = MIN(cols, settings_int(problem->settings, "embedding.columns"));
    float length = mean_step_rows(problem->features, problem->count, problem->steps);
    return symmetric_eigen(covariance, variances.data, error) &&
           tensors_put_copy(model, "embedding.axes", matrix_rows(covariance, 0, kept), error) &&
           tensors_put_copy(model, "embedding.step_rows", (Matrix){1, 1, &length}, error);
}

bool head_input_prepare(const Tensors *model, const Settings *settings, Matrix features,
                        HeadInput *input, GError **error) {
    Matrix axes, length;
    g_auto(Matrix) rows = {0}, projected = {0};
    if (!tensors_need(model, "embedding.axes", -1, features.cols, &axes, error) ||
        !tensors_need(model, "embedding.step_rows", 1, 1, &length, error) ||
        !standardise(features, &rows, error) ||
        !matrix_alloc(&projected, rows.rows, axes.rows, error) ||
        !matrix_alloc(&input->rows, rows.rows, axes.rows, error))
        return false;
    matrix_multiply(projected, 1, rows, AS_IS, axes, TRANSPOSED, 0);
    float sigma = length.data[0] * (float)settings_real(settings, "embedding.smoothing");
    smooth_rows(input->rows, projected, fminf(sigma, MOST_SIGMA));
    matrix_normalise_rows(input->rows, sqrtf((float)axes.rows));
    double context = ceil(length.data[0] * settings_real(settings, "embedding.context"));
    input->context = (int)fmin(fmax(context, 0), rows.rows);
    return true;
}
