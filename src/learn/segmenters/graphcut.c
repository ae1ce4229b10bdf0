/* OPEL's multi-label graph cut. A row pays 1 - u for a cluster of fuzzy membership u, and
 * neighbours in time pay for differing. The graph is a chain, so Viterbi finds the exact minimum.
 * Rows and centres count by their direction alone. */
#include "learn/learn.h"
#include "learn/segmenters/label_all.h"
#include "learn/segmenters/rows.h"

#include "base/limits.h"
#include "math/kmeans.h"
#include "math/linear.h"
#include "math/viterbi.h"

#include <stdlib.h>

static const Setting graphcut_settings[] = {
    {"graphcut.fuzziness", SETTING_REAL, "1.2", "M", "Fuzziness of the memberships", 1.01, 10},
    {"graphcut.change", SETTING_REAL, "0.1", "SHARE",
     "Cost of any change of step, in rows, as a share of a mean step", 0, 1e3},
    {"graphcut.jump", SETTING_REAL, "0.1", "SHARE",
     "Further cost, times |k - l| / K, of a change from step k to step l", 0, 1e3},
    {"graphcut.start", SETTING_TEXT, "equal", "equal|cmeans",
     "The first clusters: equal stretches of time, or those of fuzzy c-means"},
    {"graphcut.rounds", SETTING_INT, "6", "N", "Cuts, each with the centres of the one before", 1,
     1000},
    {0},
};

enum { SAMPLE_ROWS = 4096, KMEANS_TRIES = 4 };

static float fuzziness_of(const Settings *settings) {
    return (float)settings_real(settings, "graphcut.fuzziness");
}

static bool find_memberships(Matrix features, Matrix centres, const Settings *settings,
                             Matrix *memberships, GError **error) {
    g_auto(Matrix) rows = {0};
    if (!matrix_copy(&rows, features, error) ||
        !matrix_alloc(memberships, rows.rows, centres.rows, error))
        return false;
    matrix_normalise_rows(rows, 1);
    fuzzy_memberships(*memberships, rows, centres, fuzziness_of(settings));
    return true;
}

/* |k - l| means something only once the clusters are numbered by their mean time. */
static void number_by_time(const SegmentProblem *problem, Labelling *labellings) {
    int order[LIMIT_STEPS], rank[LIMIT_STEPS];
    states_by_mean_time(labellings, problem->count, problem->states, order);
    for (int k = 0; k < problem->states; k++)
        rank[order[k]] = k;
    for (Labelling *each = labellings; each < labellings + problem->count; each++)
        for (int row = 0; row < each->rows; row++)
            each->step[row] = rank[each->step[row]];
}

static bool label_by_cmeans(const SegmentProblem *problem, Labelling *labellings, GError **error) {
    const Settings *settings = problem->settings;
    g_auto(Matrix) sample = {0}, centres = {0}, memberships = {0};
    Random random = random_seeded((uint64_t)settings_int(settings, "seed"), 0);
    if (!sample_rows(problem->features, problem->count, SAMPLE_ROWS, &sample, error) ||
        !matrix_alloc(&centres, problem->states, sample.cols, error))
        return false;
    matrix_normalise_rows(sample, 1);
    if (!kmeans_fit(centres, sample, KMEANS_TRIES, &random, error) ||
        !fuzzy_cmeans_refine(centres, sample, fuzziness_of(settings), error))
        return false;
    for (int i = 0; i < problem->count; i++) {
        if (!find_memberships(problem->features[i], centres, settings, &memberships, error))
            return false;
        for (int row = 0; row < memberships.rows; row++)
            labellings[i].step[row] = vector_argmax(matrix_row(memberships, row), centres.rows);
    }
    return true;
}

/* A cluster with no rows gets a centre of zeros, which takes the rows that are far from all. */
static bool store_centres(const SegmentProblem *problem, const Labelling *labellings,
                          Tensors *model, GError **error) {
    Matrix centres = {0};
    if (!matrix_alloc(&centres, problem->states, problem->features->cols, error))
        return false;
    for (int i = 0; i < problem->count; i++)
        for (int row = 0; row < labellings[i].rows; row++)
            vector_add_scaled(matrix_row(centres, labellings[i].step[row]), 1,
                              matrix_row(problem->features[i], row), centres.cols);
    matrix_normalise_rows(centres, 1);
    tensors_take(model, "graphcut.centres", &centres);
    return true;
}

static bool fit(const SegmentProblem *problem, Tensors *model, Labelling *labellings,
                GError **error) {
    float length = mean_step_rows(problem->features, problem->count, problem->states);
    bool equal = g_str_equal(settings_text(problem->settings, "graphcut.start"), "equal");
    if (!tensors_put_copy(model, "graphcut.step_rows", (Matrix){1, 1, &length}, error) ||
        !(equal ? equal_segmenter.fit(problem, model, labellings, error)
                : label_by_cmeans(problem, labellings, error)))
        return false;
    for (int round = settings_int(problem->settings, "graphcut.rounds"); round > 0; round--) {
        number_by_time(problem, labellings);
        if (!store_centres(problem, labellings, model, error) ||
            !label_all(&graphcut_segmenter, problem, model, labellings, error))
            return false;
    }
    return true;
}

static bool apply(const Tensors *model, const Settings *settings, int states, Matrix features,
                  Labelling *labelling, GError **error) {
    Matrix centres, length;
    g_auto(Matrix) memberships = {0}, moves = {0};
    if (!tensors_need(model, "graphcut.centres", states, features.cols, &centres, error) ||
        !tensors_need(model, "graphcut.step_rows", 1, 1, &length, error) ||
        !find_memberships(features, centres, settings, &memberships, error) ||
        !matrix_alloc(&moves, states, states, error))
        return false;
    float change = length.data[0] * (float)settings_real(settings, "graphcut.change");
    float jump = length.data[0] * (float)settings_real(settings, "graphcut.jump") / (float)states;
    for (int k = 0; k < states; k++)
        for (int l = 0; l < states; l++)
            matrix_row(moves, k)[l] = k == l ? 0 : -change - jump * (float)abs(k - l);
    if (!viterbi_path(memberships, (Chain){moves}, labelling->step, NULL, error))
        return false;
    for (int row = 0; row < features.rows; row++)
        labelling->confidence[row] = matrix_row(memberships, row)[labelling->step[row]];
    return true;
}

const Segmenter graphcut_segmenter = {"graphcut", graphcut_settings, fit, apply};
