#include "model/foreign.h"

#include "math/distances.h"
#include "math/linear.h"
#include "math/quantile.h"
#include "math/smooth.h"

#include <math.h>
#include <string.h>

enum {
    MOST_RECORDINGS = 8,
    EACH = 48,         /* landmarks of a recording */
    MOST_PROBES = 256, /* a recording is judged in this many parts */
    LEAST_PROBES = 3,  /* in a foreign stretch; fewer are a flicker or a cut */
};

/* A part is foreign when its squared distance is above ratio times the recording's usual one,
 * plus a share of the spread. Distance from most recordings must be far more than steps differ
 * by, so that a step that few recordings have stays one. */
typedef struct {
    double ratio, spreads;
} Bar;
static const Bar FROM_ALL = {3, 0.75}, FROM_MOST = {3, 2.5};
/* The distance must also be this share of that to all landmarks on average. Otherwise brief work
 * amid long idling would be foreign, though the other recordings have something much like it. */
static const double UNMATCHED = 0.45;
/* A foreign stretch goes on for as long as its parts reach this share of the bar. */
static const double GOES_ON = 0.6;

void landmarks_clear(Landmarks *landmarks) {
    matrix_clear(&landmarks->rows);
}

bool landmarks_fit(Landmarks *landmarks, const Matrix *features, int count, GError **error) {
    landmarks->count = MIN(count, MOST_RECORDINGS);
    if (!matrix_alloc(&landmarks->rows, landmarks->count * EACH, features->cols, error))
        return false;
    double spreads[MOST_RECORDINGS], distances[EACH * (EACH - 1) / 2];
    for (int i = 0; i < landmarks->count; i++) {
        Matrix own = matrix_rows(landmarks->rows, i * EACH, EACH);
        pool_rows(own, features[i]);
        for (int a = 0, pair = 0; a < EACH; a++)
            for (int b = 0; b < a; b++)
                distances[pair++] =
                    vector_squared_distance(matrix_row(own, a), matrix_row(own, b), own.cols);
        spreads[i] = median_of(distances, G_N_ELEMENTS(distances));
    }
    landmarks->spread = (float)median_of(spreads, landmarks->count);
    return true;
}

/* A part's squared distances to the landmarks of the other recordings. */
typedef struct {
    double from_all[MOST_PROBES];  /* to the nearest */
    double from_most[MOST_PROBES]; /* within which three recordings in four have one */
    double mean[MOST_PROBES];
} Reach;

static void summarise(const Landmarks *landmarks, const float *distances, int own, Reach *reach,
                      int part) {
    double nearest[MOST_RECORDINGS], sum = 0;
    int others = 0, each = landmarks->rows.rows / landmarks->count;
    for (int i = 0; i < MIN(landmarks->count, MOST_RECORDINGS); i++) {
        if (i == own && landmarks->count > 1)
            continue;
        float least = INFINITY;
        for (int j = i * each; j < (i + 1) * each; j++) {
            least = distances[j] < least ? distances[j] : least;
            sum += distances[j];
        }
        nearest[others++] = least;
    }
    sort_doubles(nearest, others);
    reach->from_all[part] = quantile_of_sorted(nearest, others, 0);
    reach->from_most[part] = quantile_of_sorted(nearest, others, 0.75);
    reach->mean[part] = sum / (others * each);
}

/* Raises each excess to the distance over its bar. */
static void measure_excess(Bar bar, double spread, const double *distances, const double *means,
                           int count, double *excess) {
    double sorted[MOST_PROBES];
    memcpy(sorted, distances, count * sizeof *sorted);
    sort_doubles(sorted, count);
    double limit = bar.ratio * quantile_of_sorted(sorted, count, 0.4) + bar.spreads * spread;
    for (int i = 0; i < count; i++)
        excess[i] = fmax(excess[i], distances[i] / (fmax(limit, UNMATCHED * means[i]) + 1e-6));
}

static int first_row(int probe, int probes, int rows) {
    return (int)((int64_t)CLAMP(probe, 0, probes) * rows / probes);
}

/* The parts at both ends of a stretch may be mixed, so their rows are told apart one by one. */
static void flag_edge(Matrix features, Matrix probes, int inside, int outward, bool *foreign) {
    int outside = CLAMP(inside + 2 * outward, 0, probes.rows - 1),
        low = MIN(inside, inside + outward);
    if (inside + outward < 0 || inside + outward >= probes.rows)
        return;
    int first = first_row(low, probes.rows, features.rows);
    int end = first_row(low + 2, probes.rows, features.rows), nearer = 0;
    for (int row = first; row < end; row++) {
        const float *values = matrix_row(features, row);
        nearer +=
            vector_squared_distance(values, matrix_row(probes, inside - outward), probes.cols) <
            vector_squared_distance(values, matrix_row(probes, outside), probes.cols);
    }
    for (int row = first; row < end; row++)
        foreign[row] = outward > 0 ? row < first + nearer : row >= end - nearer;
}

static void flag_rows(Matrix features, Matrix probes, const double *excess, bool *foreign) {
    for (int from = 0, end = 0; from < probes.rows; from = end) {
        int over = 0;
        for (; end < probes.rows && (excess[end] > GOES_ON) == (excess[from] > GOES_ON); end++)
            over += excess[end] > 1;
        if (over < LEAST_PROBES)
            continue;
        for (int row = first_row(from, probes.rows, features.rows);
             row < first_row(end, probes.rows, features.rows); row++)
            foreign[row] = true;
        flag_edge(features, probes, from, -1, foreign);
        flag_edge(features, probes, end - 1, 1, foreign);
    }
}

static void clear_told_rows(const Constraints *constraints, int rows, bool *foreign) {
    for (guint i = 0; constraints->marks && i < constraints->marks->len; i++) {
        Mark mark = g_array_index(constraints->marks, Mark, i);
        if (mark.step < 0 || !foreign[mark.row])
            continue;
        for (int row = mark.row + 1; row < rows && foreign[row]; row++)
            foreign[row] = false;
        for (int row = mark.row; row >= 0 && foreign[row]; row--)
            foreign[row] = false;
    }
    for (int row = 0; row < constraints->given.rows; row++)
        foreign[row] &= constraints->given.step[row] < 0;
}

bool *foreign_rows_new(const Landmarks *landmarks, Matrix features, int own,
                       const Constraints *constraints, float *distance, GError **error) {
    int count = MIN(features.rows, MOST_PROBES);
    g_auto(Matrix) probes = {0}, distances = {0};
    g_autofree bool *foreign = alloc_new(bool, features.rows, error);
    if (!foreign || !matrix_alloc(&probes, count, features.cols, error) ||
        !matrix_alloc(&distances, count, landmarks->rows.rows, error))
        return NULL;
    pool_rows(probes, features);
    squared_distances(distances, probes, landmarks->rows);
    Reach reach = {0};
    double excess[MOST_PROBES] = {0};
    for (int i = 0; i < count; i++)
        summarise(landmarks, matrix_row(distances, i), own, &reach, i);
    measure_excess(FROM_ALL, landmarks->spread, reach.from_all, reach.mean, count, excess);
    measure_excess(FROM_MOST, landmarks->spread, reach.from_most, reach.mean, count, excess);
    flag_rows(features, probes, excess, foreign);
    if (constraints)
        clear_told_rows(constraints, features.rows, foreign);
    if (distance)
        *distance = (float)median_of(reach.from_all, count);
    int flagged = 0;
    for (int row = 0; row < features.rows; row++)
        flagged += foreign[row];
    if (flagged == features.rows)
        memset(foreign, 0, (size_t)features.rows);
    return g_steal_pointer(&foreign);
}

bool landmarks_are_far(const Landmarks *landmarks, float usual, const float *row) {
    double bar = FROM_ALL.ratio * usual + FROM_ALL.spreads * landmarks->spread;
    double nearest = INFINITY, mean = 0;
    for (int i = 0; i < landmarks->rows.rows && nearest > bar; i++) {
        double distance =
            vector_squared_distance(matrix_row(landmarks->rows, i), row, landmarks->rows.cols);
        nearest = fmin(nearest, distance);
        mean += distance / landmarks->rows.rows;
    }
    return nearest > fmax(bar, UNMATCHED * mean);
}
