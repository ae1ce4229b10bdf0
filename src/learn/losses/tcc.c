/* Temporal cycle-consistency by cycle-back regression (Dwibedi et al., 2019). Row i goes to its
 * soft nearest neighbour v = sum_j alpha_ij y_j in the other clip, and v's soft nearest neighbours
 * beta_ik back home should centre on i. As |v - x_k|^2 = sum_j alpha_ij D_kj + a term without k,
 * the cycle needs only the distances D. */
#include "learn/losses/loss.h"
#include "math/linear.h"

#include <math.h>

static const Setting tcc_settings[] = {
    {"tcc.weight", SETTING_REAL, "1", "W", "Weight of the cycle-consistency loss", 0, 1e6},
    {"tcc.temperature", SETTING_REAL, "0.3", "T", "Softness of its nearest neighbours", 1e-3, 1e3},
    {"tcc.variance", SETTING_REAL, "1", "W", "Weight of the return's log variance", 0, 1e3},
    {0},
};

/* Added to the variance, in squared rows: a certain return would otherwise divide by 0. */
static const float LEAST_VARIANCE = 1;

/* Replaces beta, where row `home` comes back to, by the loss's slope for beta's logits. */
static float judge_return(float *beta, int count, int home, float variance_weight, float weight) {
    float mean = 0, spread = 0;
    for (int k = 0; k < count; k++)
        mean += beta[k] * (float)k;
    for (int k = 0; k < count; k++)
        spread += beta[k] * ((float)k - mean) * ((float)k - mean);
    float variance = spread + LEAST_VARIANCE, miss = mean - (float)home;
    float for_mean = 2 * miss / variance;
    float for_variance = (variance_weight - miss * miss / variance) / variance;
    for (int k = 0; k < count; k++) {
        float away = (float)k - mean;
        beta[k] *= weight * (for_mean * away + for_variance * (away * away - spread));
    }
    return weight * (miss * miss / variance + variance_weight * logf(variance));
}

/* The cycles from the clip that has D's rows, or with TRANSPOSED its columns. */
static bool add_cycles(ClipPair *pair, Transpose d_is, float weight, double *value,
                       GError **error) {
    Distances d = pair->between;
    int n = d_is == AS_IS ? d.value.rows : d.value.cols, m = d.value.rows + d.value.cols - n;
    int down = d_is == AS_IS ? m : 1, along = d_is == AS_IS ? 1 : n;
    Matrix logits = tape_matrix(pair->tape, n, m), alpha = tape_matrix(pair->tape, n, m);
    Matrix beta = tape_matrix(pair->tape, n, n), slope = tape_matrix(pair->tape, n, m);
    if (!tape_check(pair->tape, error))
        return false;
    float scale = -1 / (float)settings_real(pair->settings, "tcc.temperature");
    float variance_weight = (float)settings_real(pair->settings, "tcc.variance");

    for (int i = 0; i < n; i++) {
        for (int j = 0; j < m; j++)
            matrix_row(alpha, i)[j] = matrix_row(logits, i)[j] =
                scale * d.value.data[i * down + j * along];
        vector_softmax(matrix_row(alpha, i), m);
    }
    matrix_multiply(beta, 1, alpha, AS_IS, logits, TRANSPOSED, 0);
    for (int i = 0; i < n; i++) {
        vector_softmax(matrix_row(beta, i), n);
        *value += judge_return(matrix_row(beta, i), n, i, variance_weight, weight / (float)n);
    }

    /* The logits count twice: through alpha, and as they are. */
    matrix_multiply(slope, 1, beta, AS_IS, logits, AS_IS, 0);
    for (int i = 0; i < n; i++) {
        float mean = vector_dot(matrix_row(slope, i), matrix_row(alpha, i), m);
        for (int j = 0; j < m; j++)
            matrix_row(slope, i)[j] = matrix_row(alpha, i)[j] * (matrix_row(slope, i)[j] - mean);
    }
    matrix_multiply(slope, 1, beta, TRANSPOSED, alpha, AS_IS, 1);
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++)
            d.slope.data[i * down + j * along] += scale * matrix_row(slope, i)[j];
    return true;
}

static bool add(ClipPair *pair, float weight, double *value, GError **error) {
    return add_cycles(pair, AS_IS, weight / 2, value, error) &&
           add_cycles(pair, TRANSPOSED, weight / 2, value, error);
}

const Loss tcc_loss = {"tcc", tcc_settings, add};
