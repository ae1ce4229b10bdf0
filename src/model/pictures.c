#include "model/pictures.h"

#include "math/linear.h"
#include "math/pca.h"

#include <math.h>
#include <string.h>

enum { MOST_ROWS = 256 };            /* of each example */
static const float SHARPNESS = 1.5F; /* nats for each deviation along a mean */

void located_clear(Located *located) {
    g_clear_pointer(&located->labels, g_free);
    g_clear_pointer(&located->places, g_free);
}

bool locate_rows(Located *located, const StepModel *model, Matrix features,
                 const Labelling *labelling, GError **error) {
    g_auto(Cells) cells = {0};
    Constraints segmented = {*labelling};
    located->features = features;
    if (!(located->labels = alloc_new(int, features.rows, error)) ||
        !(located->places = alloc_new(float, features.rows, error)) ||
        !cells_of(&cells, &model->view, model->steps, (TaskRows){features}, &segmented, error))
        return false;
    for (int first = 0, end = 0; first < cells.values.rows; first = end) {
        while (end < cells.values.rows && cells.pinned[end] == cells.pinned[first])
            end++;
        for (int t = first; t < end; t++)
            for (int row = cells.spans[t].first; row < cells.spans[t].end; row++) {
                float within = ((float)(row - cells.spans[t].first) + 0.5F) /
                               (float)(cells.spans[t].end - cells.spans[t].first);
                located->labels[row] = cells.pinned[t];
                located->places[row] = 2 * ((float)(t - first) + within) / (float)(end - first) - 1;
            }
    }
    return true;
}

void picture_emissions_clear(PictureEmissions *pictures) {
    matrix_clear(&pictures->centre);
    matrix_clear(&pictures->precision);
    emissions_clear(&pictures->emissions);
}

/* Fills a sample of rows, and the weights with which they make the rows of Emissions.means. */
static bool sample_rows(const Located *examples, int count, int labels, Matrix *rows,
                        Matrix *weights, GError **error) {
    int all = 0;
    for (int i = 0; i < count; i++)
        all += MIN(examples[i].features.rows, MOST_ROWS);
    if (!matrix_alloc(rows, all, examples->features.cols, error) ||
        !matrix_alloc(weights, all, 2 * labels, error))
        return false;
    for (int i = 0, at = 0; i < count; i++)
        for (int j = 0, each = MIN(examples[i].features.rows, MOST_ROWS); j < each; j++, at++) {
            int row = (int)((j + 0.5) * examples[i].features.rows / each);
            memcpy(matrix_row(*rows, at), matrix_row(examples[i].features, row),
                   rows->cols * sizeof(float));
            matrix_row(*weights, at)[examples[i].labels[row]] = 1;
            matrix_row(*weights, at)[labels + examples[i].labels[row]] = examples[i].places[row];
        }
    return true;
}

bool picture_emissions_fit(PictureEmissions *pictures, const Located *examples, int count,
                           int steps, GError **error) {
    g_auto(Matrix) rows = {0}, weights = {0}, counts = {0}, means = {0}, covariance = {0};
    int labels = steps + 1, width = examples->features.cols;
    if (!sample_rows(examples, count, labels, &rows, &weights, error) ||
        !matrix_alloc(&pictures->centre, 1, width, error) ||
        !matrix_alloc(&counts, 1, tally_size(labels, width), error) ||
        !matrix_alloc(&covariance, width, width, error))
        return false;
    pca_centre(rows, pictures->centre.data);
    Tally tally = tally_at(counts.data, labels, width);
    matrix_multiply(tally.sums, 1, weights, TRANSPOSED, rows, AS_IS, 0);
    for (size_t i = 0; i < matrix_size(weights); i++)
        tally.cells[i % weights.cols] += weights.data[i] * weights.data[i];
    float length = (float)rows.rows / (float)(count * labels);
    if (!emissions_means(tally, length, &means, error))
        return false;
    matrix_multiply(rows, -1, weights, AS_IS, means, AS_IS, 1);
    matrix_multiply(covariance, 1 / (float)rows.rows, rows, TRANSPOSED, rows, AS_IS, 0);
    return emissions_precision(covariance, &pictures->precision, error) &&
           emissions_estimate(&pictures->emissions, tally, pictures->precision, length, error);
}

/* Scenes change how far a picture goes along a mean more than its direction, so phases are scored
 * by their directions alone. */
void picture_posterior(const PictureEmissions *pictures, const float *row, Matrix posterior) {
    const Emissions *emissions = &pictures->emissions;
    int width = pictures->centre.cols, labels = posterior.rows;
    g_autofree float *centred = g_memdup2(row, width * sizeof *row);
    vector_add_scaled(centred, -1, pictures->centre.data, width);
    for (int label = 0; label < labels; label++) {
        const float *level = matrix_row(emissions->weights, label),
                    *slope = matrix_row(emissions->weights, labels + label);
        float between = vector_dot(level, matrix_row(emissions->means, labels + label), width);
        for (int phase = 0; phase < PHASES; phase++) {
            float u = place_of_phase(phase);
            float along = vector_dot(centred, level, width) + u * vector_dot(centred, slope, width);
            float separation = emissions_separation(emissions, label) + 2 * u * between +
                               u * u * emissions_separation(emissions, labels + label);
            matrix_row(posterior, label)[phase] =
                separation <= 0 ? -INFINITY : SHARPNESS * along / sqrtf(separation);
        }
    }
    vector_softmax(posterior.data, (int)matrix_size(posterior));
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
