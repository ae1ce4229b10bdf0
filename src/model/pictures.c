#include "model/pictures.h"

#include "math/linear.h"
#include "math/pca.h"

#include <math.h>

void picture_emissions_clear(PictureEmissions *pictures) {
    matrix_clear(&pictures->centre);
    matrix_clear(&pictures->precision);
    emissions_clear(&pictures->emissions);
}

bool picture_emissions_fit(PictureEmissions *pictures, Matrix rows, const Shown *shown, int labels,
                           float length, GError **error) {
    g_auto(Matrix) centred = {0}, counts = {0}, means = {0}, covariance = {0};
    int width = rows.cols;
    if (!matrix_copy(&centred, rows, error) || !matrix_alloc(&pictures->centre, 1, width, error) ||
        !matrix_alloc(&counts, 1, tally_size(labels, width), error) ||
        !matrix_alloc(&covariance, width, width, error))
        return false;
    pca_centre(centred, pictures->centre.data);
    Tally tally = tally_at(counts.data, labels, width);
    float total = 1e-6F;
    for (int t = 0; t < rows.rows; t++) {
        Shown each = shown[t];
        const float *row = matrix_row(centred, t);
        vector_add_scaled(matrix_row(tally.sums, each.label), each.weight, row, width);
        vector_add_scaled(matrix_row(tally.sums, labels + each.label), each.weight * each.place,
                          row, width);
        tally.cells[each.label] += each.weight;
        tally.cells[labels + each.label] += each.weight * each.place * each.place;
        total += each.weight;
    }
    if (!emissions_means(tally, length, &means, error))
        return false;
    for (int t = 0; t < rows.rows; t++) {
        const float *level = matrix_row(means, shown[t].label),
                    *slope = matrix_row(means, labels + shown[t].label);
        float *row = matrix_row(centred, t), scale = sqrtf(shown[t].weight);
        for (int c = 0; c < width; c++)
            row[c] = scale * (row[c] - level[c] - shown[t].place * slope[c]);
    }
    matrix_multiply(covariance, 1 / total, centred, TRANSPOSED, centred, AS_IS, 0);
    return emissions_precision(covariance, &pictures->precision, error) &&
           emissions_estimate(&pictures->emissions, tally, pictures->precision, length, error);
}

bool picture_axes(const PictureEmissions *pictures, Matrix *axes, float *spreads, GError **error) {
    Matrix levels = matrix_rows(pictures->emissions.means, 0, pictures->emissions.means.rows / 2);
    int width = levels.cols;
    g_auto(Matrix) whitening = {0}, whitened = {0}, between = {0};
    if (!matrix_copy(&whitening, pictures->precision, error) ||
        !symmetric_eigen(whitening, spreads, error) ||
        !matrix_alloc(&whitened, levels.rows, width, error) ||
        !matrix_alloc(&between, width, width, error) || !matrix_alloc(axes, width, width, error))
        return false;
    for (int i = 0; i < width; i++)
        matrix_normalise_rows(matrix_rows(whitening, i, 1), sqrtf(fmaxf(spreads[i], 0)));
    matrix_multiply(whitened, 1 / CARRIES_OVER, levels, AS_IS, whitening, TRANSPOSED, 0);
    matrix_multiply(between, 1 / (float)levels.rows, whitened, TRANSPOSED, whitened, AS_IS, 0);
    if (!symmetric_eigen(between, spreads, error))
        return false;
    matrix_multiply(*axes, 1, between, AS_IS, whitening, AS_IS, 0);
    for (int i = 0; i < width; i++)
        spreads[i] = fmaxf(spreads[i], 0);
    return true;
}

/* Along each axis, the posterior mean under a prior with the levels' own variance. The means
 * themselves stay, so a scorer's separation is that of a weight with an unshrunk mean. */
bool picture_emissions_shrink(PictureEmissions *pictures, const float *counts, GError **error) {
    Emissions *emissions = &pictures->emissions;
    int labels = emissions->means.rows / 2, width = emissions->means.cols;
    g_autofree float *spreads = g_new(float, width);
    g_auto(Matrix) axes = {0}, along = {0};
    if (!picture_axes(pictures, &axes, spreads, error) ||
        !matrix_alloc(&along, labels, width, error))
        return false;
    matrix_multiply(along, 1, matrix_rows(emissions->means, 0, labels), AS_IS, axes, TRANSPOSED, 0);
    for (int label = 0; label < labels; label++)
        for (int i = 0; i < width; i++)
            matrix_row(along, label)[i] *=
                counts[label] * spreads[i] / (counts[label] * spreads[i] + 1);
    matrix_multiply(matrix_rows(emissions->weights, 0, labels), 1, along, AS_IS, axes, AS_IS, 0);
    return true;
}

bool picture_scorer(const PictureEmissions *pictures, int label, float place, float *scorer) {
    Matrix means = pictures->emissions.means, weights = pictures->emissions.weights;
    int width = means.cols, slope = means.rows / 2 + label;
    for (int c = 0; c < width; c++)
        scorer[c] = matrix_row(weights, label)[c] + place * matrix_row(weights, slope)[c];
    float separation = vector_dot(scorer, matrix_row(means, label), width) +
                       place * vector_dot(scorer, matrix_row(means, slope), width);
    for (int c = 0; c < width; c++)
        scorer[c] = separation > 0 ? scorer[c] / sqrtf(separation) : 0;
    scorer[width] = -vector_dot(scorer, pictures->centre.data, width);
    return separation > 0;
}

bool picture_cosines(const PictureEmissions *pictures, Matrix rows, const float *one,
                     float *cosines, GError **error) {
    g_auto(Matrix) centred = {0}, weighted = {0};
    if (!matrix_alloc(&centred, rows.rows + 1, rows.cols, error) ||
        !matrix_alloc(&weighted, rows.rows + 1, rows.cols, error))
        return false;
    for (int t = 0; t <= rows.rows; t++) {
        vector_add_scaled(matrix_row(centred, t), 1, t < rows.rows ? matrix_row(rows, t) : one,
                          rows.cols);
        vector_add_scaled(matrix_row(centred, t), -1, pictures->centre.data, rows.cols);
    }
    matrix_multiply(weighted, 1, centred, AS_IS, pictures->precision, AS_IS, 0);
    const float *other = matrix_row(weighted, rows.rows);
    float square = vector_dot(other, matrix_row(centred, rows.rows), rows.cols);
    for (int t = 0; t < rows.rows; t++) {
        float own = vector_dot(matrix_row(weighted, t), matrix_row(centred, t), rows.cols);
        cosines[t] =
            vector_dot(other, matrix_row(centred, t), rows.cols) / sqrtf(own * square + 1e-20F);
    }
    return true;
}
