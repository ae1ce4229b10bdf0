/* joined = [w_1 x_1, w_2 x_2, ...]. A stream's share of the variance within recordings follows from
 * how well it tells, on held-out recordings, how far the task has come. */
#include "learn/join.h"

#include "base/limits.h"
#include "math/linear.h"
#include "math/pca.h"
#include "math/ridge.h"

#include <string.h>

enum {
    FOLDS = 6,
    COSINES = 8,      /* of the time, which tell apart about as many stretches of the task */
    SAMPLE_ROWS = 768 /* kept, to fill a missing stream from the others */
};
enum { WIDTH, SHARE, SCALE, RATE, STREAM_VALUES };

/* Of a regression, as a share of the rows' summed squares per column. Filling has whole
 * streams to go by, and should lose little of their swing. */
static const float PENALTY = 1, FILL_PENALTY = 0.1F;
/* Added to what each stream tells, so that they count alike when none tells anything. */
static const double BY_CHANCE = 0.01;
/* A stream with less than this part of an even share has no say in where boundaries lie. */
static const double SOME_SAY = 0.33;

bool slice_columns(Matrix slices, Matrix features, Columns columns) {
    g_autofree float *mean = g_new0(float, columns.count);
    int counts[JOIN_SLICES] = {0}, filled = 0;
    memset(slices.data, 0, matrix_size(slices) * sizeof(float));
    for (int s = 0; s < JOIN_SLICES; s++) {
        int first = (int)((int64_t)s * features.rows / JOIN_SLICES);
        int end = MAX(first + 1, (int)((int64_t)(s + 1) * features.rows / JOIN_SLICES));
        for (int t = first; t < end; t++) {
            const float *row = matrix_row(features, t) + columns.first;
            if (!isnan(*row))
                vector_add_scaled(matrix_row(slices, s), 1, row, columns.count);
            counts[s] += !isnan(*row);
        }
        for (int c = 0; counts[s] && c < columns.count; c++)
            mean[c] += matrix_row(slices, s)[c] /= (float)counts[s];
        filled += counts[s] > 0;
    }
    for (int s = 0; s < JOIN_SLICES; s++)
        if (counts[s])
            vector_add_scaled(matrix_row(slices, s), -1 / (float)filled, mean, columns.count);
    return filled > 0;
}

static float sum_of_squares(Matrix rows) {
    return vector_dot(rows.data, rows.data, (int)matrix_size(rows));
}

static bool regress(Matrix rows, Matrix targets, float penalty, Matrix *weights, GError **error) {
    return ridge_fit(rows, targets, penalty * sum_of_squares(rows) / (float)rows.cols + 1e-6F,
                     weights, error);
}

bool predict_held_out(Matrix sample, Matrix targets, Matrix *predicted, GError **error) {
    int count = sample.rows / JOIN_SLICES, folds = MIN(count, FOLDS);
    g_auto(Matrix) others = {0}, weights = {0};
    if (!matrix_alloc(predicted, targets.rows, targets.cols, error))
        return false;
    for (int fold = 0; fold < folds; fold++) {
        int first = fold * count / folds * JOIN_SLICES;
        int rows = (fold + 1) * count / folds * JOIN_SLICES - first;
        if (!matrix_copy(&others, sample, error))
            return false;
        memset(matrix_row(others, first), 0, (size_t)rows * others.cols * sizeof(float));
        if (!regress(others, targets, PENALTY, &weights, error))
            return false;
        matrix_multiply(matrix_rows(*predicted, first, rows), 1, matrix_rows(sample, first, rows),
                        AS_IS, weights, TRANSPOSED, 0);
    }
    return true;
}

typedef struct {
    double tells;    /* the squared correlation of its predictions with the cosines; or NAN */
    double variance; /* within a recording, summed over its columns */
} Worth;

static bool measure(const GPtrArray *recordings, Columns columns, Worth *worth, GError **error) {
    g_auto(Matrix) sample = {0}, cosines = {0}, predicted = {0};
    if (!matrix_alloc(&sample, JOIN_RECORDINGS * JOIN_SLICES, columns.count, error))
        return false;
    int count = 0, all = (int)recordings->len;
    for (int i = 0; i < all && count < JOIN_RECORDINGS; i++)
        if (i >= (int64_t)count * all / JOIN_RECORDINGS)
            count += slice_columns(matrix_rows(sample, count * JOIN_SLICES, JOIN_SLICES),
                                   recordings_at(recordings, i)->features, columns);
    sample.rows = count * JOIN_SLICES;
    *worth = (Worth){NAN, count ? sum_of_squares(sample) / (float)sample.rows : 0};
    if (count < 2)
        return true;
    if (!matrix_alloc(&cosines, sample.rows, COSINES, error))
        return false;
    for (int t = 0; t < cosines.rows; t++)
        for (int k = 0; k < COSINES; k++)
            matrix_row(cosines, t)[k] =
                (float)cos(G_PI * (k + 1) * (t % JOIN_SLICES + 0.5) / JOIN_SLICES);
    if (!predict_held_out(sample, cosines, &predicted, error))
        return false;
    double along = fmax(0, vector_dot(predicted.data, cosines.data, (int)matrix_size(cosines)));
    worth->tells =
        along * along / ((double)sum_of_squares(predicted) * sum_of_squares(cosines) + 1e-20);
    return true;
}

static bool weigh(Matrix streams, const GPtrArray *recordings, const int *widths, GError **error) {
    Worth worth[LIMIT_STREAMS];
    double best = 0, total = 0;
    for (int s = 0, first = 0; s < streams.rows; first += widths[s++]) {
        if (!measure(recordings, (Columns){first, widths[s]}, &worth[s], error))
            return false;
        best = fmax(best, worth[s].tells);
    }
    /* One recording alone cannot show that a stream is useless. */
    for (int s = 0; s < streams.rows; s++)
        total += matrix_row(streams, s)[SHARE] =
            (float)((isnan(worth[s].tells) ? best : worth[s].tells) + BY_CHANCE);
    int width = recordings_at(recordings, 0)->features.cols;
    for (int s = 0; s < streams.rows; s++) {
        float *stream = matrix_row(streams, s);
        stream[WIDTH] = (float)widths[s];
        stream[SHARE] /= (float)total;
        stream[SCALE] = worth[s].variance > 1e-12
                            ? (float)sqrt(stream[SHARE] * (float)width / worth[s].variance)
                            : 0;
    }
    return true;
}

static void scale_streams(Matrix streams, Matrix features) {
    for (int t = 0; t < features.rows; t++) {
        float *value = matrix_row(features, t);
        for (int s = 0; s < streams.rows; s++)
            for (int c = 0; c < (int)matrix_row(streams, s)[WIDTH]; c++)
                *value++ *= matrix_row(streams, s)[SCALE];
    }
}

static bool take_sample(Matrix *sample, const GPtrArray *recordings, Matrix streams,
                        GError **error) {
    if (!matrix_alloc(sample, SAMPLE_ROWS, recordings_at(recordings, 0)->features.cols, error))
        return false;
    for (int i = 0; i < SAMPLE_ROWS; i++) {
        Matrix features =
            recordings_at(recordings, (int)((int64_t)i * recordings->len / SAMPLE_ROWS))->features;
        /* Multiples of the golden ratio spread evenly, however few of them a recording gets. */
        const float *row =
            matrix_row(features, (int)(fmod(i * 0.618033988749895, 1) * features.rows));
        for (int c = 0; c < sample->cols; c++)
            matrix_row(*sample, i)[c] = isnan(row[c]) ? 0 : row[c];
    }
    scale_streams(streams, *sample);
    return true;
}

bool join_fit(Tensors *model, const GPtrArray *recordings, const int *widths, const double *rates,
              int count, GError **error) {
    g_auto(Matrix) streams = {0}, sample = {0};
    if (!matrix_alloc(&streams, count, STREAM_VALUES, error) ||
        !weigh(streams, recordings, widths, error) ||
        !take_sample(&sample, recordings, streams, error))
        return false;
    for (int s = 0; s < count; s++)
        matrix_row(streams, s)[RATE] = (float)rates[s];
    tensors_take(model, "reduce.join.streams", &streams);
    tensors_take(model, "reduce.join.sample", &sample);
    return true;
}

static bool same_gaps(const float *a, const float *b, int size) {
    for (int c = 0; c < size; c++)
        if (!isnan(a[c]) != !isnan(b[c]))
            return false;
    return true;
}

/* The rows lack the same columns, and get their expectation given the others. */
static bool fill(Matrix rows, Matrix sample, GError **error) {
    g_auto(Matrix) present = {0}, weights = {0};
    if (!matrix_copy(&present, sample, error))
        return false;
    for (int t = 0; t < present.rows; t++)
        for (int c = 0; c < present.cols; c++)
            matrix_row(present, t)[c] *= isnan(rows.data[c]) ? 0 : 1;
    if (!regress(present, sample, FILL_PENALTY, &weights, error))
        return false;
    for (int t = 0; t < rows.rows; t++) {
        float *row = matrix_row(rows, t), *known = present.data;
        for (int c = 0; c < rows.cols; c++)
            known[c] = isnan(row[c]) ? 0 : row[c];
        for (int c = 0; c < rows.cols; c++)
            if (isnan(row[c]))
                row[c] = vector_dot(matrix_row(weights, c), known, rows.cols);
    }
    return true;
}

bool join_apply(const Tensors *model, Matrix features, GError **error) {
    Matrix streams, sample;
    if (!tensors_need(model, "reduce.join.streams", -1, STREAM_VALUES, &streams, error) ||
        !tensors_need(model, "reduce.join.sample", SAMPLE_ROWS, features.cols, &sample, error))
        return false;
    if (join_columns(model, streams.rows - 1, features.cols).count == 0)
        return fail(
            error, ERROR_INPUT,
            "the procedure's streams do not fit its model; restore its files, or learn again");
    scale_streams(streams, features);
    for (int first = 0, end = 0; first < features.rows; first = end) {
        const float *row = matrix_row(features, first);
        while (end < features.rows && same_gaps(row, matrix_row(features, end), features.cols))
            end++;
        if (!same_gaps(row, sample.data, features.cols) &&
            !fill(matrix_rows(features, first, end - first), sample, error))
            return false;
    }
    return true;
}

int join_count(const Tensors *model) {
    Matrix streams = tensors_find(model, "reduce.join.streams");
    return streams.cols == STREAM_VALUES ? CLAMP(streams.rows, 1, LIMIT_STREAMS) : 1;
}

Columns join_columns(const Tensors *model, int stream, int width) {
    Matrix streams = tensors_find(model, "reduce.join.streams");
    Columns columns = {0};
    if (!streams.data)
        return (Columns){0, width};
    for (int s = 0; s <= stream; s++) {
        columns.first += columns.count;
        float count =
            s < streams.rows && streams.cols == STREAM_VALUES ? matrix_row(streams, s)[WIDTH] : 0;
        if (!(count >= 1 && count <= (float)(width - columns.first)))
            return (Columns){0};
        columns.count = (int)count;
    }
    return columns;
}

double join_share(const Tensors *model, int stream) {
    return join_count(model) > 1
               ? matrix_row(tensors_find(model, "reduce.join.streams"), stream)[SHARE]
               : 1;
}

/* Where the reducer put a stream's velocities; it has none without motion. */
static Columns velocities_of(const Tensors *model, int stream, int width) {
    g_autofree char *name = join_count(model) > 1 ? g_strdup_printf("reduce.%d.velocities", stream)
                                                  : g_strdup("reduce.velocities");
    Matrix place = tensors_find(model, name);
    Columns own = join_columns(model, stream, width);
    bool fits = matrix_size(place) == 2 && place.data[0] >= 0 && place.data[1] >= 0 &&
                place.data[0] + place.data[1] <= (float)own.count;
    return fits ? (Columns){own.first + (int)place.data[0], (int)place.data[1]} : (Columns){0};
}

bool join_without_motion(Matrix *still, Matrix features, const Tensors *model, GError **error) {
    if (!matrix_copy(still, features, error))
        return false;
    for (int s = 0; model && s < join_count(model); s++) {
        Columns columns = velocities_of(model, s, features.cols);
        int count = MIN(2 * columns.count, features.cols - columns.first); /* speeds follow */
        for (int t = 0; t < features.rows; t++)
            memset(matrix_row(*still, t) + columns.first, 0, count * sizeof(float));
    }
    return true;
}

bool join_reverse(Matrix *reversed, Matrix features, const Tensors *model, GError **error) {
    if (!matrix_alloc(reversed, features.rows, features.cols, error))
        return false;
    for (int t = 0; t < features.rows; t++)
        memcpy(matrix_row(*reversed, t), matrix_row(features, features.rows - 1 - t),
               features.cols * sizeof(float));
    for (int s = 0; model && s < join_count(model); s++) {
        Columns columns = velocities_of(model, s, features.cols);
        for (int t = 0; t < features.rows; t++)
            for (int c = columns.first; c < columns.first + columns.count; c++)
                matrix_row(*reversed, t)[c] *= -1;
    }
    return true;
}

bool *join_fast_columns_new(const Tensors *model, int width) {
    Matrix streams = tensors_find(model, "reduce.join.streams");
    int count = join_count(model);
    float rates[LIMIT_STREAMS] = {0}, fastest = 0, slowest = INFINITY;
    for (int s = 0; count > 1 && s < count; s++) {
        if (join_share(model, s) < SOME_SAY / count)
            continue;
        rates[s] = matrix_row(streams, s)[RATE];
        fastest = fmaxf(fastest, rates[s]);
        slowest = fminf(slowest, rates[s]);
    }
    bool *fast = fastest > slowest ? g_new0(bool, width) : NULL;
    for (int s = 0; fast && s < count; s++) {
        Columns columns = join_columns(model, s, width);
        for (int c = 0; c < columns.count; c++)
            fast[columns.first + c] = rates[s] == fastest;
    }
    return fast;
}
