#include "learn/hmm/corpus.h"

#include "math/linear.h"

#include <lapacke.h>
#include <math.h>

/* Scatter is measured between means over this share of a step. A decision rests on many cells, so
 * what misleads it is slow scatter, such as one person's habits, and not flicker. */
static const float SCATTER_SPAN = 0.25F;

bool corpus_alloc(Corpus *corpus, const int *sizes, int count, int width, GError **error) {
    corpus->count = count;
    corpus->first = alloc_new(int, count + 1, error);
    if (!corpus->first)
        return false;
    for (int i = 0; i < count; i++)
        if (__builtin_add_overflow(corpus->first[i], sizes[i], &corpus->first[i + 1]))
            return fail(error, ERROR_LIMIT,
                        "the recordings have over %d cells in all; lower --fps or --steps",
                        G_MAXINT);
    int cells = corpus->first[count];
    if (!matrix_alloc(&corpus->values, cells, width, error))
        return false;
    corpus->novelty = alloc_new(float, cells, error);
    corpus->time = corpus->novelty ? alloc_new(float, cells, error) : NULL;
    for (int t = 0; corpus->time && t < cells; t++)
        corpus->novelty[t] = 1;
    return corpus->time != NULL;
}

void corpus_release(Corpus *corpus) {
    g_free(corpus->first);
    matrix_clear(&corpus->values);
    g_free(corpus->novelty);
    g_free(corpus->time);
    *corpus = (Corpus){0};
}

Corpus corpus_head(const Corpus *corpus, int most) {
    Corpus head = *corpus;
    head.count = MIN(corpus->count, most);
    head.values.rows = corpus->first[head.count];
    return head;
}

int *corpus_labels_new(const Corpus *corpus, GError **error) {
    int *labels = alloc_new(int, corpus->values.rows, error);
    for (int t = 0; labels && t < corpus->values.rows; t++)
        labels[t] = NO_STATE;
    return labels;
}

void corpus_split_equally(const Corpus *corpus, int states, int *labels) {
    for (int i = 0; i < corpus->count; i++)
        for (int t = 0, size = corpus_size(corpus, i); t < size; t++)
            labels[corpus->first[i] + t] = (int)((t + 0.5) * states / size);
}

static bool state_means(Matrix values, const int *labels, Matrix means, GError **error) {
    g_autofree int *sizes = alloc_new(int, means.rows, error);
    if (!sizes)
        return false;
    for (int t = 0; t < values.rows; t++)
        if (labels[t] != NO_STATE)
            sizes[labels[t]]++;
    for (int t = 0; t < values.rows; t++)
        if (labels[t] != NO_STATE)
            vector_add_scaled(matrix_row(means, labels[t]), 1 / (float)sizes[labels[t]],
                              matrix_row(values, t), values.cols);
    return true;
}

/* scatter gets the shape of the slow scatter, and *variance the mean square of a single value. */
static bool measure_scatter(const Corpus *corpus, const int *labels, int states, Matrix scatter,
                            double *variance, GError **error) {
    Matrix values = corpus->values;
    int span = MAX(1, (int)lroundf(SCATTER_SPAN * corpus->length)), used = 0;
    g_auto(Matrix) means = {0}, residuals = {0};
    if (!matrix_alloc(&means, labels ? states : 1, values.cols, error) ||
        !matrix_alloc(&residuals, values.rows / span + 1, values.cols, error) ||
        (labels && !state_means(values, labels, means, error)))
        return false;
    double squares = 0;
    for (int t = 0; t < values.rows; t++) {
        if (labels && labels[t] == NO_STATE)
            continue;
        const float *mean = matrix_row(means, labels ? labels[t] : 0);
        float *residual = matrix_row(residuals, used++ / span);
        vector_add_scaled(residual, 1, matrix_row(values, t), values.cols);
        vector_add_scaled(residual, -1, mean, values.cols);
        squares += vector_squared_distance(matrix_row(values, t), mean, values.cols);
    }
    Matrix filled = matrix_rows(residuals, 0, used / span + 1);
    matrix_multiply(scatter, 1, filled, TRANSPOSED, filled, AS_IS, 0);
    *variance = squares / MAX(used, 1) / values.cols;
    return true;
}

bool corpus_whitening(const Corpus *corpus, const int *labels, int states, float shrink,
                      Matrix *whitening, GError **error) {
    /* Values have a mean square near 1. This keeps states without any scatter from infinity. */
    const double least_variance = 1e-3;
    int width = corpus->values.cols;
    double variance = 0, trace = 1e-20;
    if (!matrix_alloc(whitening, width, width, error) ||
        !measure_scatter(corpus, labels, states, *whitening, &variance, error))
        return false;
    for (int i = 0; i < width; i++)
        trace += matrix_row(*whitening, i)[i];
    for (int i = 0; i < width; i++) {
        float *row = matrix_row(*whitening, i);
        for (int j = 0; j < width; j++)
            row[j] = j <= i ? (float)(row[j] / trace * (1 - shrink) * variance * width) : 0;
        row[i] += (float)(shrink * variance + least_variance);
    }
    /* The inverse of the Cholesky factor. LAPACK's upper triangle is our lower one. */
    return (LAPACKE_spotrf(LAPACK_COL_MAJOR, 'U', width, whitening->data, width) == 0 &&
            LAPACKE_strtri(LAPACK_COL_MAJOR, 'U', 'N', width, whitening->data, width) == 0) ||
           fail(error, ERROR_INPUT, "the features are too large to compute with; scale them down");
}

bool corpus_whiten(const Corpus *corpus, const int *labels, int states, float shrink, Matrix *white,
                   GError **error) {
    g_auto(Matrix) whitening = {0};
    if (!corpus_whitening(corpus, labels, states, shrink, &whitening, error) ||
        !matrix_alloc(white, corpus->values.rows, corpus->values.cols, error))
        return false;
    matrix_multiply(*white, 1, corpus->values, AS_IS, whitening, TRANSPOSED, 0);
    return true;
}
