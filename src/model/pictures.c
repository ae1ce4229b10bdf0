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
