/* OPEL's multi-label graph cut. A row pays 1 - u for a cluster of fuzzy membership u, and
 * neighbours in time pay for differing. The graph is a chain, so Viterbi finds the exact minimum.
 */
#include "learn/segmenters/label_all.h"
#include "learn/segmenters/rows.h"
#include "math/distances.h"
#include "math/kmeans.h"
#include "math/linear.h"
#include "math/viterbi.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const Setting graphcut_settings[] = {
    {"graphcut.fuzziness", SETTING_REAL, "1.2", "M", "Fuzziness of c-means", 1.01, 10},
    {"graphcut.change", SETTING_REAL, "0.1", "SHARE",
     "Cost of any change of step, in rows, as a share of a mean step", 0, 1e3},
    {"graphcut.jump", SETTING_REAL, "0.2", "SHARE",
     "Further cost, times |k - l| / K, of a change from step k to step l", 0, 1e3},
    {"graphcut.start", SETTING_TEXT, "time", "time|kmeans",
     "Start c-means from equal stretches of time, or from k-means"},
    {0},
};

enum { SAMPLE_ROWS = 4096, KMEANS_TRIES = 4 };

/* Each centre becomes the mean of the rows in its equal share of relative time. */
static void start_from_time(Matrix centres, Matrix sample, const float *times) {
    for (int k = 0; k < centres.rows; k++) {
        float *centre = matrix_row(centres, k), count = 0;
        for (int i = 0; i < sample.rows; i++)
            if ((int)(times[i] * (float)centres.rows) == k) {
                vector_add_scaled(centre, 1, matrix_row(sample, i), sample.cols);
                count++;
            }
        for (int c = 0; count > 0 && c < centres.cols; c++)
            centre[c] /= count;
    }
}

/* |k - l| means something only once the clusters are numbered by their mean time. */
static bool number_by_time(Matrix *centres, Matrix sample, const float *times, float fuzziness,
                           GError **error) {
    g_auto(Matrix) memberships = {0}, mean_times = {0}, sorted = {0};
    if (!matrix_alloc(&memberships, sample.rows, centres->rows, error) ||
        !matrix_alloc(&mean_times, 1, centres->rows, error) ||
        !matrix_alloc(&sorted, centres->rows, centres->cols, error))
        return false;
    fuzzy_memberships(memberships, sample, *centres, fuzziness);
    for (int k = 0; k < centres->rows; k++) {
        double sum = 0, total = 0;
        for (int i = 0; i < sample.rows; i++) {
            sum += matrix_row(memberships, i)[k] * times[i];
            total += matrix_row(memberships, i)[k];
        }
        mean_times.data[k] = total > 0 ? (float)(sum / total) : 1;
    }
    for (int k = 0; k < centres->rows; k++) {
        int earliest = strided_argmin(mean_times.data, centres->rows, 1);
        memcpy(matrix_row(sorted, k), matrix_row(*centres, earliest), sorted.cols * sizeof(float));
        mean_times.data[earliest] = INFINITY;
    }
    return matrix_copy(centres, sorted, error);
}

static bool fit(const SegmentProblem *problem, Tensors *model, Labelling *labellings,
                GError **error) {
    const Settings *settings = problem->settings;
    g_auto(Matrix) sample = {0}, times = {0}, centres = {0};
    if (!sample_rows(problem->features, problem->count, SAMPLE_ROWS, &sample, &times, error) ||
        !matrix_alloc(&centres, problem->states, sample.cols, error))
        return false;
    Random random = random_seeded((uint64_t)settings_int(settings, "seed"), 0);
    if (g_str_equal(settings_text(settings, "graphcut.start"), "time"))
        start_from_time(centres, sample, times.data);
    else if (!kmeans_fit(centres, sample, KMEANS_TRIES, &random, error))
        return false;
    float fuzziness = (float)settings_real(settings, "graphcut.fuzziness");
    float length = mean_step_rows(problem->features, problem->count, problem->states);
    return fuzzy_cmeans_refine(centres, sample, fuzziness, error) &&
           number_by_time(&centres, sample, times.data, fuzziness, error) &&
           tensors_put_copy(model, "graphcut.centres", centres, error) &&
           tensors_put_copy(model, "graphcut.step_rows", (Matrix){1, 1, &length}, error) &&
           label_all(&graphcut_segmenter, problem, model, labellings, error);
}

static bool apply(const Tensors *model, const Settings *settings, int states, Matrix features,
                  Labelling *labelling, GError **error) {
    Matrix centres, length;
    g_auto(Matrix) memberships = {0}, moves = {0};
    if (!tensors_need(model, "graphcut.centres", states, features.cols, &centres, error) ||
        !tensors_need(model, "graphcut.step_rows", 1, 1, &length, error) ||
        !matrix_alloc(&memberships, features.rows, states, error) ||
        !matrix_alloc(&moves, states, states, error))
        return false;
    fuzzy_memberships(memberships, features, centres,
                      (float)settings_real(settings, "graphcut.fuzziness"));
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

const Segmenter graphcut_segmenter = {"graphcut", graphcut_settings, false, fit, apply};
