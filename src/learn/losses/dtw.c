/* Soft-DTW between the clips, over their mean length: the alignment term of LAV (Haresh et al.,
 * 2021). */
#include "learn/losses/loss.h"
#include "math/linear.h"
#include "math/soft_dtw.h"

static const Setting dtw_settings[] = {
    {"dtw.weight", SETTING_REAL, "1", "W", "Weight of the soft-DTW loss", 0, 1e6},
    {"dtw.gamma", SETTING_REAL, "0.1", "G", "Softness of its minimum", 1e-4, 1e3},
    {0},
};

static bool add(ClipPair *pair, float weight, double *value, GError **error) {
    Distances d = pair->between;
    Matrix visits = tape_matrix(pair->tape, d.value.rows, d.value.cols);
    float gamma = (float)settings_real(pair->settings, "dtw.gamma"), cost = 0;
    if (!tape_check(pair->tape, error) || !soft_dtw(d.value, gamma, &cost, visits, error))
        return false;
    float share = 2 * weight / (float)(visits.rows + visits.cols);
    *value += share * cost;
    vector_add_scaled(d.slope.data, share, visits.data, (int)matrix_size(visits));
    return true;
}

const Loss dtw_loss = {"dtw", dtw_settings, add};
