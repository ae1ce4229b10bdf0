/* A hidden Markov model in which each recording is scored by what the others say of a step. */
#include "learn/segmenter.h"
#include "math/linear.h"
#include "math/pca.h"
#include "math/smooth.h"
#include "math/viterbi.h"

#include <math.h>
#include <string.h>

enum { ROUNDS = 20 };

static bool prepare(Matrix features, float length, Matrix *rows, GError **error) {
    g_auto(Matrix) centred = {0}, mean = {0};
    if (!matrix_copy(&centred, features, error) || !matrix_alloc(&mean, 1, features.cols, error) ||
        !matrix_alloc(rows, features.rows, features.cols, error))
        return false;
    pca_centre(centred, mean.data);
    matrix_normalise_rows(centred, sqrtf((float)MIN(features.cols, 32)));
    smooth_rows(*rows, centred, fminf(0.06F * length, 8));
    return true;
}

/* posterior gets each state's probability at each row. */
static bool decode(Matrix rows, Matrix means, float length, const Labelling *known,
                   Matrix posterior, GError **error) {
    int states = means.rows;
    g_auto(Matrix) moves = {0};
    if (!matrix_alloc(&moves, states, states, error))
        return false;
    for (int a = 0; a < states; a++)
        for (int b = 0; b < states; b++)
            matrix_row(moves, a)[b] = a == b ? 0 : b == a + 1 ? -logf(length) : -logf(length) - 4;
    for (int t = 0; t < rows.rows; t++)
        for (int k = 0; k < states; k++) {
            float score =
                -7 / length *
                vector_squared_distance(matrix_row(rows, t), matrix_row(means, k), rows.cols);
            bool ruled_out = known && known->rows && known->step[t] >= 0 && known->step[t] != k;
            matrix_row(posterior, t)[k] = ruled_out ? score - 100 : score;
        }
    return forward_backward(posterior, (Chain){moves}, posterior, (Matrix){0}, NULL, error);
}

static void read_off(Matrix posterior, Labelling *labelling) {
    for (int t = 0; t < posterior.rows; t++) {
        labelling->step[t] = vector_argmax(matrix_row(posterior, t), posterior.cols);
        labelling->confidence[t] = matrix_row(posterior, t)[labelling->step[t]];
    }
}

static void add_rows(Matrix sums, Matrix rows, const Labelling *labelling, float sign) {
    for (int t = 0; t < rows.rows; t++) {
        float *sum = matrix_row(sums, labelling->step[t]);
        vector_add_scaled(sum, sign, matrix_row(rows, t), rows.cols);
        sum[rows.cols] += sign;
    }
}

static void take_means(Matrix sums, Matrix means) {
    for (int k = 0; k < means.rows; k++)
        for (int c = 0; c < means.cols; c++)
            matrix_row(means, k)[c] =
                matrix_row(sums, k)[c] / (matrix_row(sums, k)[means.cols] + 1);
}

static bool train(const SegmentProblem *problem, Matrix *rows, float length, Matrix means,
                  Labelling *labellings, GError **error) {
    g_auto(Matrix) sums = {0}, posterior = {0};
    if (!matrix_alloc(&sums, means.rows, means.cols + 1, error))
        return false;
    for (int i = 0; i < problem->count; i++) {
        if (!prepare(problem->features[i], length, &rows[i], error))
            return false;
        const Labelling *known =
            problem->known && problem->known[i].rows ? &problem->known[i] : NULL;
        for (int t = 0; t < rows[i].rows; t++)
            labellings[i].step[t] = known && known->step[t] >= 0
                                        ? known->step[t]
                                        : (int)((int64_t)t * means.rows / rows[i].rows);
        add_rows(sums, rows[i], &labellings[i], 1);
    }
    for (int turn = 0; turn < ROUNDS * problem->count; turn++) {
        int i = turn % problem->count;
        add_rows(sums, rows[i], &labellings[i], -1);
        take_means(sums, means);
        if (!matrix_alloc(&posterior, rows[i].rows, means.rows, error) ||
            !decode(rows[i], means, length, problem->known ? &problem->known[i] : NULL, posterior,
                    error))
            return false;
        read_off(posterior, &labellings[i]);
        add_rows(sums, rows[i], &labellings[i], 1);
    }
    take_means(sums, means);
    return true;
}

static bool fit(const SegmentProblem *problem, Tensors *model, Labelling *labellings,
                GError **error) {
    g_auto(Matrix) means = {0}, length = {0};
    if (!matrix_alloc(&means, problem->states, problem->features[0].cols, error) ||
        !matrix_alloc(&length, 1, 1, error))
        return false;
    for (int i = 0; i < problem->count; i++)
        length.data[0] +=
            (float)problem->features[i].rows / (float)(problem->count * problem->states);
    g_autofree Matrix *rows = alloc_new(Matrix, problem->count, error);
    bool done = rows && train(problem, rows, length.data[0], means, labellings, error);
    for (int i = 0; rows && i < problem->count; i++)
        matrix_clear(&rows[i]);
    tensors_take(model, "hmm.means", &means);
    tensors_take(model, "hmm.length", &length);
    return done;
}

static bool apply(const Tensors *model, const Settings *settings G_GNUC_UNUSED, int states,
                  Matrix features, Labelling *labelling, GError **error) {
    Matrix means, length;
    g_auto(Matrix) rows = {0}, posterior = {0};
    if (!tensors_need(model, "hmm.means", states, features.cols, &means, error) ||
        !tensors_need(model, "hmm.length", 1, 1, &length, error) ||
        !prepare(features, length.data[0], &rows, error) ||
        !matrix_alloc(&posterior, rows.rows, states, error) ||
        !decode(rows, means, length.data[0], NULL, posterior, error))
        return false;
    read_off(posterior, labelling);
    return true;
}

static const Setting hmm_settings[] = {{0}};

const Segmenter hmm_segmenter = {"hmm", hmm_settings, true, fit, apply};
