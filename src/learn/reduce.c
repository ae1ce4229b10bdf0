/* reduced = axes * scale * (sign(x) sqrt|x| - mean). Narrow features keep their own axes. */
#include "learn/reduce.h"

#include "base/random.h"
#include "learn/content_order.h"
#include "math/linear.h"
#include "math/pca.h"
#include "math/quantile.h"

#include <math.h>
#include <string.h>

const Setting reduce_settings[] = {
    {"reduce.columns", SETTING_INT, "192", "N", "Columns kept of each sample's features", 1, 4096},
    {0},
};

enum {
    SAMPLE_RECORDINGS = 512, /* read to fit the reduction */
    SAMPLE_VALUES = 1 << 26, /* the most that the rows taken from them may hold */
    BLOCK_ROWS = 256,        /* reduced at once */
};

/* How much of the difference between recordings counts when axes are chosen. Steps differ within
 * a recording, and with many recordings their scenes would otherwise take all the axes. */
static const float BETWEEN_RECORDINGS = 0.3F;
/* This share of the median variance is added to each column's before scaling by it, so that a
 * column that hardly moves is not blown up. */
static const float VARIANCE_FLOOR = 0.1F;

static void take_signed_roots(float *out, const float *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        out[i] = copysignf(sqrtf(fabsf(values[i])), values[i]);
}

typedef struct {
    FeatureSource source;
    int count;     /* of recordings that are read */
    Matrix *parts; /* the rows taken from each */
} Sample;

static void sample_clear(Sample *sample) {
    for (int i = 0; sample->parts && i < sample->count; i++)
        matrix_clear(&sample->parts[i]);
    g_free(sample->parts);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sample, sample_clear)

/* Takes one row at random from each equal stretch of a recording. */
static bool sample_recording(int index, void *data, GError **error) {
    Sample *sample = data;
    int recording = (int)((int64_t)index * sample->source.count / sample->count);
    g_auto(Matrix) features = {0};
    if (!sample->source.read(sample->source.data, recording, &features, error))
        return false;
    int share = MIN(REDUCE_SAMPLE_ROWS, SAMPLE_VALUES / MAX(features.cols, 1)) / sample->count;
    Matrix *part = &sample->parts[index];
    if (!matrix_alloc(part, MIN(features.rows, MAX(share, 2)), features.cols, error))
        return false;
    Random random = random_seeded(0, (uint64_t)features.rows);
    for (int i = 0; i < part->rows; i++) {
        int first = (int)((int64_t)i * features.rows / part->rows);
        int end = (int)((int64_t)(i + 1) * features.rows / part->rows);
        take_signed_roots(matrix_row(*part, i),
                          matrix_row(features, first + random_below(&random, end - first)),
                          (size_t)features.cols);
    }
    return true;
}

static bool stack_sample(const Sample *sample, Matrix *rows, GError **error) {
    g_autofree int *order = content_order_new(sample->parts, sample->count);
    g_autofree Matrix *parts = g_memdup2(sample->parts, sample->count * sizeof *parts);
    for (int i = 0; i < sample->count; i++)
        sample->parts[i] = parts[order[i]];
    int total = 0, cols = sample->parts[0].cols;
    for (int i = 0; i < sample->count; i++) {
        if (sample->parts[i].cols != cols)
            return fail(error, ERROR_INPUT,
                        "one recording has %d columns but another has %d; use one extractor for "
                        "all recordings",
                        cols, sample->parts[i].cols);
        total += sample->parts[i].rows;
    }
    if (!matrix_alloc(rows, total, cols, error))
        return false;
    for (int i = 0, at = 0; i < sample->count; at += sample->parts[i++].rows)
        memcpy(matrix_row(*rows, at), sample->parts[i].data,
               matrix_size(sample->parts[i]) * sizeof(float));
    return true;
}

/* Fills mean and scale. A constant column gets the scale 0. */
static bool measure_columns(Matrix rows, Matrix mean, Matrix scale, GError **error) {
    g_autofree double *sums = alloc_new(double, 3 * (size_t)rows.cols, error);
    if (!sums)
        return false;
    double *squares = sums + rows.cols, *sorted = squares + rows.cols;
    for (int i = 0; i < rows.rows; i++)
        for (int c = 0; c < rows.cols; c++) {
            double away = (double)matrix_row(rows, i)[c] - rows.data[c];
            sums[c] += away / rows.rows;
            squares[c] += away * away / rows.rows;
        }
    for (int c = 0; c < rows.cols; c++) {
        mean.data[c] = (float)(rows.data[c] + sums[c]);
        sorted[c] = scale.data[c] = (float)(squares[c] - sums[c] * sums[c]);
    }
    sort_doubles(sorted, rows.cols);
    double floor = VARIANCE_FLOOR * (float)sorted[rows.cols / 2];
    for (int c = 0; c < rows.cols; c++)
        scale.data[c] = scale.data[c] > 0 ? (float)(1 / sqrt(scale.data[c] + floor)) : 0;
    return true;
}

static void standardise(Matrix rows, Matrix mean, Matrix scale) {
    for (int i = 0; i < rows.rows; i++) {
        float *row = matrix_row(rows, i);
        for (int c = 0; c < rows.cols; c++)
            row[c] = (row[c] - mean.data[c]) * scale.data[c];
    }
}

/* The axes are scaled so that reduced columns have a variance of about 1 on average. */
static bool fit_axes(const Sample *sample, Matrix rows, int count, Matrix *axes, GError **error) {
    g_autofree float *own_mean = alloc_new(float, rows.cols, error);
    if (!own_mean)
        return false;
    for (int i = 0, at = 0; i < sample->count; at += sample->parts[i++].rows) {
        Matrix own = matrix_rows(rows, at, sample->parts[i].rows);
        matrix_mean_row(own, own_mean);
        for (int t = 0; t < own.rows; t++)
            vector_add_scaled(matrix_row(own, t), BETWEEN_RECORDINGS - 1, own_mean, own.cols);
    }
    if (!pca_axes(rows, count, axes, NULL, error))
        return false;
    matrix_normalise_rows(*axes, sqrtf((float)count / (float)rows.cols));
    return true;
}

bool reduce_fit(Tensors *model, FeatureSource source, const Settings *settings, Job *job,
                GError **error) {
    g_auto(Sample) sample = {source, MIN(source.count, SAMPLE_RECORDINGS)};
    g_auto(Matrix) rows = {0}, mean = {0}, scale = {0}, axes = {0};
    sample.parts = alloc_new(Matrix, sample.count, error);
    if (!sample.parts ||
        !job_parallel(job, "Sampling features", sample.count, sample_recording, &sample, error) ||
        !stack_sample(&sample, &rows, error) || !matrix_alloc(&mean, 1, rows.cols, error) ||
        !matrix_alloc(&scale, 1, rows.cols, error) || !measure_columns(rows, mean, scale, error))
        return false;

    int columns = settings_int(settings, "reduce.columns");
    if (rows.cols > columns) {
        standardise(rows, mean, scale);
        if (!fit_axes(&sample, rows, columns, &axes, error))
            return false;
        tensors_take(model, "reduce.axes", &axes);
    }
    tensors_take(model, "reduce.mean", &mean);
    tensors_take(model, "reduce.scale", &scale);
    return true;
}

bool reduce_apply(const Tensors *model, Matrix features, Matrix *reduced, GError **error) {
    Matrix mean, scale, axes = tensors_find(model, "reduce.axes");
    if (!tensors_need(model, "reduce.mean", 1, -1, &mean, error) ||
        !tensors_need(model, "reduce.scale", 1, mean.cols, &scale, error) ||
        (axes.data && !tensors_need(model, "reduce.axes", -1, mean.cols, &axes, error)))
        return false;
    if (features.cols != mean.cols)
        return fail(error, ERROR_INPUT,
                    "the features have %d columns but the procedure was learned from %d; use one "
                    "extractor for all recordings",
                    features.cols, mean.cols);

    g_auto(Matrix) block = {0};
    if (!matrix_alloc(reduced, features.rows, axes.data ? axes.rows : features.cols, error) ||
        !matrix_alloc(&block, MIN(BLOCK_ROWS, features.rows), features.cols, error))
        return false;
    for (int first = 0; first < features.rows; first += BLOCK_ROWS) {
        Matrix out = matrix_rows(*reduced, first, MIN(BLOCK_ROWS, features.rows - first));
        Matrix rows = axes.data ? matrix_rows(block, 0, out.rows) : out;
        take_signed_roots(rows.data, matrix_row(features, first), matrix_size(rows));
        standardise(rows, mean, scale);
        if (axes.data)
            matrix_multiply(out, 1, rows, AS_IS, axes, TRANSPOSED, 0);
    }
    return true;
}
