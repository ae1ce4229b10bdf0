/* The two baselines that never look at what a recording shows. */
#include "learn/segmenters/label_all.h"

#include "base/limits.h"
#include "base/random.h"
#include "math/quantile.h"

static bool apply_equal(const Tensors *model G_GNUC_UNUSED, const Settings *settings G_GNUC_UNUSED,
                        int states, Matrix features, Labelling *labelling,
                        GError **error G_GNUC_UNUSED) {
    for (int row = 0; row < features.rows; row++) {
        labelling->step[row] = (int)((row + 0.5) * states / features.rows);
        labelling->confidence[row] = 1 / (float)states;
    }
    return true;
}

/* Each state once, in random order, between random cuts. The draw follows the recording's content,
 * so that it is the same whenever the recording comes again. */
static bool apply_random(const Tensors *model G_GNUC_UNUSED, const Settings *settings, int states,
                         Matrix features, Labelling *labelling, GError **error G_GNUC_UNUSED) {
    g_autoptr(GBytes) content =
        g_bytes_new_static(features.data, matrix_size(features) * sizeof(float));
    Random random = random_seeded((uint64_t)settings_int(settings, "seed"), g_bytes_hash(content));
    double cuts[LIMIT_STEPS];
    int order[LIMIT_STEPS] = {0};
    for (int k = 0; k < states; k++) {
        cuts[k] = random_uniform(&random) * features.rows;
        order[k] = k;
    }
    sort_doubles(cuts, states - 1);
    random_shuffle(&random, order, states);
    for (int row = 0, k = 0; row < features.rows; row++) {
        while (k < states - 1 && cuts[k] <= row + 0.5)
            k++;
        labelling->step[row] = order[k];
        labelling->confidence[row] = 1 / (float)states;
    }
    return true;
}

static bool fit_equal(const SegmentProblem *problem, Tensors *model, Labelling *labellings,
                      GError **error) {
    return label_all(&equal_segmenter, problem, model, labellings, error);
}

static bool fit_random(const SegmentProblem *problem, Tensors *model, Labelling *labellings,
                       GError **error) {
    return label_all(&random_segmenter, problem, model, labellings, error);
}

const Segmenter equal_segmenter = {"equal", NULL, fit_equal, apply_equal};
const Segmenter random_segmenter = {"random", NULL, fit_random, apply_random};
