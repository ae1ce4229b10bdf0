/* Contrastive inverse difference moment (Haresh et al., 2021). Within a clip, rows close in time
 * are pulled together with the weight 1 / gamma, and the rest are pushed beyond a margin with the
 * weight gamma = (i - j)^2 + 1. The sum is divided by that of the weights. */
#include "learn/losses/loss.h"

static const Setting cidm_settings[] = {
    {"cidm.weight", SETTING_REAL, "0.1", "W", "Weight of the intra-video loss (c2)", 0, 1e6},
    {"cidm.window", SETTING_INT, "15", "N", "Rows of a clip this close in time are neighbours", 1,
     1024},
    {"cidm.margin", SETTING_REAL, "2", "D", "Other rows are pushed to this squared distance", 0, 4},
    {0},
};

static float weight_at(int apart, int window) {
    float gamma = (float)(apart * apart + 1);
    return apart <= window ? 1 / gamma : gamma;
}

static double add_clip(Distances d, int window, float margin, float weight) {
    int n = d.value.rows;
    float total = 0;
    for (int apart = 1; apart < n; apart++)
        total += (float)(n - apart) * weight_at(apart, window);
    double value = 0;
    for (int apart = 1; apart < n; apart++) {
        bool near = apart <= window;
        float share = weight * weight_at(apart, window) / (near ? total : -total);
        for (int i = 0; i + apart < n; i++) {
            float excess = matrix_row(d.value, i)[i + apart] - (near ? 0 : margin);
            float slope = near || excess < 0 ? share : 0;
            value += slope * excess;
            matrix_row(d.slope, i)[i + apart] += slope;
        }
    }
    return value;
}

static bool add(ClipPair *pair, float weight, double *value, GError **error G_GNUC_UNUSED) {
    int window = settings_int(pair->settings, "cidm.window");
    float margin = (float)settings_real(pair->settings, "cidm.margin");
    for (int clip = 0; clip < 2; clip++)
        *value += add_clip(pair->within[clip], window, margin, weight);
    return true;
}

const Loss cidm_loss = {"cidm", cidm_settings, add};
