#include "review/looks.h"

#include "base/labelling.h"
#include "math/linear.h"
#include "math/pca.h"

#include <math.h>
#include <string.h>

enum { OFFSET_ROUNDS = 3 };

static void fit_means(Looks *looks, const Example *examples, Matrix offsets) {
    Matrix means = looks->means;
    memset(means.data, 0, matrix_size(means) * sizeof(float));
    memset(looks->counts, 0, means.rows * sizeof(float));
    for (int r = 0; r < offsets.rows; r++)
        for (int t = 0; t < examples[r].rows.rows; t++) {
            int kind = examples[r].classes[t];
            if (kind < 0)
                continue;
            const float *row = matrix_row(examples[r].rows, t), *offset = matrix_row(offsets, r);
            float *mean = matrix_row(means, kind), share = 1 / ++looks->counts[kind];
            for (int c = 0; c < means.cols; c++)
                mean[c] += share * (row[c] - offset[c] - mean[c]);
        }
}

/* residuals gets the example's classed rows, less their means and the offset. */
static Matrix take_residuals(Matrix residuals, const Example *example, Matrix means,
                             const float *offset) {
    residuals.rows = 0;
    for (int t = 0; t < example->rows.rows; t++) {
        if (example->classes[t] < 0)
            continue;
        const float *row = matrix_row(example->rows, t);
        const float *mean = matrix_row(means, example->classes[t]);
        float *residual = matrix_row(residuals, residuals.rows++);
        for (int c = 0; c < means.cols; c++)
            residual[c] = row[c] - mean[c] - (offset ? offset[c] : 0);
    }
    return residuals;
}

static bool fit_whitening(Matrix scatter, float shrinkage, GError **error) {
    g_autofree float *variances = alloc_new(float, scatter.rows, error);
    if (!variances || !symmetric_eigen(scatter, variances, error))
        return false;
    float mean = 1e-6F; /* so that features which never vary still give a model */
    for (int i = 0; i < scatter.rows; i++)
        mean += variances[i] / (float)scatter.rows;
    for (int i = 0; i < scatter.rows; i++) {
        float variance = (1 - shrinkage) * fmaxf(variances[i], 0) + shrinkage * mean;
        matrix_normalise_rows(matrix_rows(scatter, i, 1), 1 / sqrtf(variance));
    }
    return true;
}

static float mean_square(Matrix rows, int count) {
    return vector_dot(rows.data, rows.data, (int)matrix_size(rows)) / (float)MAX(count, 1);
}

/* Centres the means and the offsets, and whitens the means. */
static bool finish(Looks *looks, Matrix offsets, GError **error) {
    Matrix means = looks->means;
    int seen = 0;
    for (int kind = 0; kind < means.rows; kind++)
        seen += looks->counts[kind] > 0;
    for (int kind = 0; kind < means.rows; kind++)
        vector_add_scaled(looks->centre.data, 1.0F / (float)MAX(seen, 1), matrix_row(means, kind),
                          means.cols);
    for (int kind = 0; kind < means.rows; kind++)
        if (looks->counts[kind] == 0)
            memcpy(matrix_row(means, kind), looks->centre.data, means.cols * sizeof(float));
    g_auto(Matrix) white_means = {0}, white_offsets = {0}, mean_offset = {0};
    if (!looks_whiten(looks, means, &white_means, error) ||
        !matrix_alloc(&white_offsets, offsets.rows, offsets.cols, error) ||
        !matrix_alloc(&mean_offset, 1, offsets.cols, error))
        return false;
    pca_centre(offsets, mean_offset.data);
    vector_add_scaled(looks->centre.data, 1, mean_offset.data, offsets.cols);
    matrix_multiply(white_offsets, 1, offsets, AS_IS, looks->whitening, TRANSPOSED, 0);
    float scenes = mean_square(white_offsets, offsets.rows - 1);
    looks->scene_share = scenes / (scenes + mean_square(white_means, seen) + 1e-12F);
    matrix_clear(&looks->means);
    looks->means = matrix_steal(&white_means);
    return true;
}

bool looks_fit(Looks *looks, const Example *examples, int count, LooksOptions options,
               GError **error) {
    int cols = examples[0].rows.cols, longest = 0, total = 0;
    for (int r = 0; r < count; r++) {
        longest = MAX(longest, examples[r].rows.rows);
        total += examples[r].rows.rows;
    }
    g_auto(Matrix) offsets = {0}, room = {0};
    looks->counts = alloc_new(float, options.classes, error);
    if (!looks->counts || !matrix_alloc(&looks->centre, 1, cols, error) ||
        !matrix_alloc(&looks->means, options.classes, cols, error) ||
        !matrix_alloc(&looks->whitening, cols, cols, error) ||
        !matrix_alloc(&offsets, count, cols, error) || !matrix_alloc(&room, longest, cols, error))
        return false;
    /* The means start as zeros, so the first offsets are the recordings' own means. */
    for (int round = 0; round < (options.offsets ? OFFSET_ROUNDS : 1); round++) {
        for (int r = 0; options.offsets && r < count; r++) {
            Matrix residuals = take_residuals(room, &examples[r], looks->means, NULL);
            if (residuals.rows > 0)
                matrix_mean_row(residuals, matrix_row(offsets, r));
        }
        fit_means(looks, examples, offsets);
    }
    for (int r = 0; r < count; r++) {
        Matrix residuals = take_residuals(room, &examples[r], looks->means, matrix_row(offsets, r));
        if (residuals.rows > 0)
            matrix_multiply(looks->whitening, 1.0F / (float)total, residuals, TRANSPOSED, residuals,
                            AS_IS, 1);
    }
    return fit_whitening(looks->whitening, options.shrinkage, error) &&
           finish(looks, offsets, error);
}

void looks_clear(Looks *looks) {
    matrix_clear(&looks->centre);
    matrix_clear(&looks->whitening);
    matrix_clear(&looks->means);
    g_clear_pointer(&looks->counts, g_free);
}

bool looks_whiten(const Looks *looks, Matrix rows, Matrix *whitened, GError **error) {
    g_auto(Matrix) centred = {0};
    if (!matrix_copy(&centred, rows, error) || !matrix_alloc(whitened, rows.rows, rows.cols, error))
        return false;
    for (int t = 0; t < rows.rows; t++)
        vector_add_scaled(matrix_row(centred, t), -1, looks->centre.data, rows.cols);
    matrix_multiply(*whitened, 1, centred, AS_IS, looks->whitening, TRANSPOSED, 0);
    return true;
}

bool example_classify(Example *example, Reference reference, const Recording *recording, int parts,
                      GError **error) {
    int rows = example->rows.rows, steps = task_graph_size(reference.graph);
    int *classes = example->classes = alloc_new(int, rows, error);
    g_auto(Labelling) labelling = {0};
    if (!classes || !labelling_from_segments(&labelling, recording,
                                             segments_of(reference.segments, recording->name),
                                             reference.graph, ROW_BACKGROUND, error))
        return false;
    for (int t = 0; t < rows; t++)
        classes[t] = labelling.step[(int)((t + 0.5) * labelling.rows / rows)];
    for (int first = 0, end = 0; first < rows; first = end) {
        int step = classes[first];
        while (end < rows && classes[end] == step)
            end++;
        for (int t = first; t < end; t++)
            classes[t] = step < 0 ? steps * parts
                                  : step * parts + (int)((t - first + 0.5) * parts / (end - first));
    }
    return true;
}

static void example_clear(void *data) {
    Example *example = data;
    matrix_clear(&example->rows);
    g_free(example->classes);
}

GArray *examples_new(void) {
    GArray *examples = g_array_new(false, true, sizeof(Example));
    g_array_set_clear_func(examples, example_clear);
    return examples;
}
