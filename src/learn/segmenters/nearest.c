/* Each row goes to its nearest centre, with no regard to time. The centres are those of k-means,
 * or a subset of the rows themselves. */
#include "learn/segmenters/label_all.h"
#include "learn/segmenters/rows.h"
#include "math/kmeans.h"
#include "math/linear.h"
#include "math/subset.h"

enum {
    KMEANS_ROWS = 4096,
    KMEANS_TRIES = 4,
    SUBSET_ROWS = 2048, /* time and memory grow with its square */
};
static const float FUZZINESS = 1.5F; /* of the memberships that serve as confidence */

static bool label_by(const char *tensor, const Tensors *model, int states, Matrix features,
                     Labelling *labelling, GError **error) {
    Matrix centres;
    g_auto(Matrix) memberships = {0};
    if (!tensors_need(model, tensor, states, features.cols, &centres, error) ||
        !matrix_alloc(&memberships, features.rows, states, error))
        return false;
    fuzzy_memberships(memberships, features, centres, FUZZINESS);
    for (int row = 0; row < features.rows; row++) {
        labelling->step[row] = vector_argmax(matrix_row(memberships, row), states);
        labelling->confidence[row] = matrix_row(memberships, row)[labelling->step[row]];
    }
    return true;
}

static bool apply_kmeans(const Tensors *model, const Settings *settings G_GNUC_UNUSED, int states,
                         Matrix features, Labelling *labelling, GError **error) {
    return label_by("kmeans.centres", model, states, features, labelling, error);
}

static bool apply_subset(const Tensors *model, const Settings *settings G_GNUC_UNUSED, int states,
                         Matrix features, Labelling *labelling, GError **error) {
    return label_by("subset.centres", model, states, features, labelling, error);
}

static bool fit_kmeans(const SegmentProblem *problem, Tensors *model, Labelling *labellings,
                       GError **error) {
    g_auto(Matrix) sample = {0}, centres = {0};
    Random random = random_seeded((uint64_t)settings_int(problem->settings, "seed"), 0);
    if (!sample_rows(problem->features, problem->count, KMEANS_ROWS, &sample, error) ||
        !matrix_alloc(&centres, problem->states, sample.cols, error) ||
        !kmeans_fit(centres, sample, KMEANS_TRIES, &random, error))
        return false;
    tensors_take(model, "kmeans.centres", &centres);
    return label_all(&kmeans_segmenter, problem, model, labellings, error);
}

static bool fit_subset(const SegmentProblem *problem, Tensors *model, Labelling *labellings,
                       GError **error) {
    g_auto(Matrix) sample = {0}, centres = {0};
    if (!sample_rows(problem->features, problem->count, SUBSET_ROWS, &sample, error) ||
        !matrix_alloc(&centres, problem->states, sample.cols, error) ||
        !subset_select(centres, sample, error))
        return false;
    tensors_take(model, "subset.centres", &centres);
    return label_all(&subset_segmenter, problem, model, labellings, error);
}

const Segmenter kmeans_segmenter = {"kmeans", NULL, fit_kmeans, apply_kmeans};
const Segmenter subset_segmenter = {"subset", NULL, fit_subset, apply_subset};
