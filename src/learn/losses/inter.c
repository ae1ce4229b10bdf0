/* OPEL's inter-video loss: each row should lie nearer to its best partner in the plan than to its
 * worst. The slides' cross-entropy over the two mean distances is softplus(best - worst). */
#include "learn/losses/transport.h"

#include "math/linear.h"

#include <math.h>
#include <string.h>

static const Setting inter_settings[] = {
    {"opel.inter", SETTING_REAL, "0.1", "W", "Weight of the inter-video loss (c3)", 0, 1e6},
    {"opel.temperature", SETTING_REAL, "0.5", "T", "Temperature of the inter-video loss", 1e-3,
     1e3},
    {0},
};

/* Adds 1 / count to the contrast of each line's best match, and takes it from its worst one's.
 * The lines are the rows, or else the columns. */
static void mark_partners(Matrix contrast, Matrix plan, bool of_rows) {
    int count = of_rows ? contrast.rows : contrast.cols;
    int partners = of_rows ? contrast.cols : contrast.rows, stride = of_rows ? 1 : plan.cols;
    for (int line = 0; line < count; line++) {
        const float *mass = of_rows ? matrix_row(plan, line) : plan.data + line;
        int best = 0, worst = 0;
        for (int k = 1; k < partners; k++) {
            best = mass[k * stride] > mass[best * stride] ? k : best;
            worst = mass[k * stride] < mass[worst * stride] ? k : worst;
        }
        matrix_row(contrast, of_rows ? line : best)[of_rows ? best : line] += 1 / (float)count;
        matrix_row(contrast, of_rows ? line : worst)[of_rows ? worst : line] -= 1 / (float)count;
    }
}

static bool add(ClipPair *pair, float weight, double *value, GError **error) {
    Distances d = pair->between;
    Matrix contrast = tape_matrix(pair->tape, d.value.rows, d.value.cols);
    if (!tape_check(pair->tape, error) || !opel_plan(pair, error))
        return false;
    int size = (int)matrix_size(contrast);
    memset(contrast.data, 0, size * sizeof(float));
    mark_partners(contrast, pair->plan, true);
    mark_partners(contrast, pair->plan, false);

    float temperature = (float)settings_real(pair->settings, "opel.temperature");
    float gap = vector_dot(contrast.data, d.value.data, size) / temperature;
    *value += weight * (fmaxf(gap, 0) + log1pf(expf(-fabsf(gap))));
    vector_add_scaled(d.slope.data, weight / temperature / (1 + expf(-gap)), contrast.data, size);
    return true;
}

const Loss inter_loss = {"inter", inter_settings, add};
