/* reduced = axes * scale * (sign(x) sqrt|x| - mean). Narrow features keep their own axes.
 * Motion has axes of its own, after the backbone's: first for velocities, and then for speeds. */
#include "learn/reduce.h"

#include "base/random.h"
#include "features/motion.h"
#include "learn/content_order.h"
#include "learn/reduce_grid.h"
#include "math/linear.h"
#include "math/pca.h"
#include "math/quantile.h"

#include <math.h>
#include <string.h>

const Setting reduce_settings[] = {
    {"reduce.columns", SETTING_INT, "192", "N", "Columns kept of each sample's features", 1, 4096},
    {"reduce.motion", SETTING_REAL, "0.25", "SHARE", "Motion's share of their variance", 0, 0.9},
    {"reduce.cells", SETTING_INT, "0", "N",
     "Columns also kept of each cell of the grid, for a head to attend to", 0, 256},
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

/* Velocities and speeds each get one in this many of the reduced columns. */
enum { MOTION_PART = 12 };
/* Added to each column's variance of motion, so that a still scene's noise is not blown up. */
static const float MOTION_FLOOR = 1e-4F;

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

static bool take_out_scenes(const Sample *sample, Matrix rows, GError **error) {
    g_autofree float *own_mean = alloc_new(float, rows.cols, error);
    for (int i = 0, at = 0; own_mean && i < sample->count; at += sample->parts[i++].rows) {
        Matrix own = matrix_rows(rows, at, sample->parts[i].rows);
        matrix_mean_row(own, own_mean);
        for (int t = 0; t < own.rows; t++)
            vector_add_scaled(matrix_row(own, t), BETWEEN_RECORDINGS - 1, own_mean, own.cols);
    }
    return own_mean != NULL;
}

/* The axes are scaled so that reduced columns have a variance of about 1 on average. */
static bool fit_axes(Matrix rows, int count, Matrix *axes, GError **error) {
    if (!pca_axes(rows, count, axes, NULL, error))
        return false;
    matrix_normalise_rows(*axes, sqrtf((float)count / (float)rows.cols));
    return true;
}

typedef struct {
    int first, count, kept; /* columns, and the axes for them */
} Block;

/* Writes the block's axes into the leading rows of `all`, and adds their variance. */
static bool fit_block(Matrix rows, Block block, Matrix all, double *variance, GError **error) {
    g_auto(Matrix) own = {0}, axes = {0}, reduced = {0};
    if (!matrix_alloc(&own, rows.rows, block.count, error) ||
        !matrix_alloc(&reduced, rows.rows, block.kept, error))
        return false;
    for (int t = 0; t < rows.rows; t++)
        memcpy(matrix_row(own, t), matrix_row(rows, t) + block.first, block.count * sizeof(float));
    if (!fit_axes(own, block.kept, &axes, error))
        return false;
    matrix_multiply(reduced, 1, own, AS_IS, axes, TRANSPOSED, 0);
    for (int t = 0; t < rows.rows; t++)
        *variance += vector_dot(matrix_row(reduced, t), matrix_row(reduced, t), block.kept) /
                     (double)rows.rows;
    for (int a = 0; a < axes.rows; a++)
        memcpy(matrix_row(all, a) + block.first, matrix_row(axes, a), block.count * sizeof(float));
    return true;
}

/* Motion's columns share one unit, so they keep their sizes; and velocities keep their zero, so
 * that running backwards only changes their signs. */
static void keep_motion_units(Matrix mean, Matrix scale) {
    for (int c = 0, first = mean.cols - MOTION_COLUMNS; c < MOTION_COLUMNS; c++) {
        mean.data[first + c] *= (float)(c >= MOTION_SIGNED);
        scale.data[first + c] = (float)(c < MOTION_MEASURED);
    }
}

/* A backbone has thousands of columns and motion few, so it is given its share. */
static bool fit_with_motion(Tensors *model, Matrix rows, int columns, double share, Matrix *axes,
                            GError **error) {
    int first = rows.cols - MOTION_COLUMNS, each = CLAMP(columns / MOTION_PART, 1, MOTION_SIGNED);
    int still = CLAMP(columns - 2 * each, 1, first);
    double looks = 0, moves = 2 * each * MOTION_FLOOR;
    if (!matrix_alloc(axes, still + 2 * each, rows.cols, error) ||
        !fit_block(rows, (Block){0, first, still}, *axes, &looks, error))
        return false;
    for (int part = 0; part < 2; part++)
        if (!fit_block(rows, (Block){first + part * MOTION_SIGNED, MOTION_SIGNED, each},
                       matrix_rows(*axes, still + part * each, each), &moves, error))
            return false;
    Matrix own = matrix_rows(*axes, still, 2 * each);
    for (size_t i = 0; i < matrix_size(own); i++)
        own.data[i] *= (float)sqrt(share / (1 - share) * looks / moves);
    return tensors_put_copy(model, "reduce.velocities",
                            (Matrix){1, 2, (float[]){(float)still, (float)each}}, error);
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
    int in_cell = settings_int(settings, "reduce.cells");
    if (source.has_motion)
        keep_motion_units(mean, scale);
    if (source.has_motion || rows.cols > columns || in_cell) {
        standardise(rows, mean, scale);
        double share = settings_real(settings, "reduce.motion");
        if (!take_out_scenes(&sample, rows, error) ||
            !(source.has_motion ? fit_with_motion(model, rows, columns, share, &axes, error)
                                : fit_axes(rows, MIN(columns, rows.cols), &axes, error)) ||
            (in_cell &&
             !reduce_grid_fit(model, rows, rows.cols - source.has_motion * MOTION_COLUMNS,
                              source.cells, in_cell, &axes, error)))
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

    bool has_motion = tensors_find(model, "reduce.velocities").data && mean.cols > MOTION_COLUMNS;
    g_auto(Matrix) block = {0};
    if (!matrix_alloc(reduced, features.rows, axes.data ? axes.rows : features.cols, error) ||
        !matrix_alloc(&block, MIN(BLOCK_ROWS, features.rows), features.cols, error))
        return false;
    for (int first = 0; first < features.rows; first += BLOCK_ROWS) {
        Matrix out = matrix_rows(*reduced, first, MIN(BLOCK_ROWS, features.rows - first));
        Matrix rows = axes.data ? matrix_rows(block, 0, out.rows) : out;
        take_signed_roots(rows.data, matrix_row(features, first), matrix_size(rows));
        standardise(rows, mean, scale);
        for (int t = 0; has_motion && t < rows.rows; t++) /* what was not measured is usual */
            if (matrix_row(features, first + t)[rows.cols - 1] == 0)
                memset(matrix_row(rows, t + 1) - MOTION_COLUMNS, 0, MOTION_COLUMNS * sizeof(float));
        if (axes.data)
            matrix_multiply(out, 1, rows, AS_IS, axes, TRANSPOSED, 0);
    }
    return true;
}
