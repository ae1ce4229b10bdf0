/* Local alignment of a recording with itself, as tandem repeats are found in DNA. */
#include "learn/loops/recurrence.h"

#include "math/linear.h"
#include "math/pca.h"
#include "math/ridge.h"
#include "math/smooth.h"

#include <math.h>

enum { CELLS = 256, SHORTEST_PERIOD = 5 };

typedef struct {
    int cells;
    /* Of the whitening, as a share of the cells' squares. With less, the detail of a movement
     * counts more beside the few large differences between steps. */
    float ridge;
    /* A pair of cells earns its likeness above the first, up to the second. Without that bound an
     * alignment would skip a less faithful repetition. */
    float alike, same;
    float least_score; /* lower bars take one ingredient for the next */
} Scale;

static const Scale SCALES[] = {
    [REPEATS_CLOSELY] = {CELLS, 0.005F, 0.55F, 0.85F, 5},
    [REPEATS_LOOSELY] = {64, 0.25F, 0.1F, 0.5F, 5.5F},
    [REPEATS_FAINTLY] = {64, 0.25F, 0.1F, 0.5F, 3.5F},
};

/* For a change of pace. */
static const float WARP_COST = 0.1F;
/* An alignment reaches at least this share of the way to its own second half. */
static const float WHOLE_PERIOD = 0.75F;

/* Allocates the squared distances between the whitened cells. */
static bool measure_distances(Matrix features, Scale scale, Matrix *distances, GError **error) {
    int count = MIN(features.rows, scale.cells);
    g_auto(Matrix) cells = {0}, mean = {0};
    if (!matrix_alloc(&cells, count, features.cols, error) ||
        !matrix_alloc(&mean, 1, features.cols, error) ||
        !matrix_alloc(distances, count, count, error))
        return false;
    pool_rows(cells, features);
    pca_centre(cells, mean.data);
    if (!ridge_whiten_rows(cells, scale.ridge * (float)count * matrix_mean_square_length(cells),
                           error))
        return false;
    matrix_multiply(*distances, -2, cells, AS_IS, cells, TRANSPOSED, 0);
    float squares[CELLS];
    for (int i = 0; i < count; i++)
        squares[i] = -matrix_row(*distances, i)[i] / 2;
    for (int i = 0; i < count; i++)
        for (int j = 0; j < count; j++)
            matrix_row(*distances, i)[j] += squares[i] + squares[j];
    return true;
}

/* Two cells are alike by how much nearer they are to each other than to the cells between them, so
 * a recording must leave and come back, and a still stretch is like nothing. */
static void score_pairs(Matrix distances, Scale scale, Matrix scores) {
    float from_later[CELLS] = {0}; /* each cell's distances to those between row i and it */
    for (int i = distances.rows - 1; i >= 0; i--) {
        const float *row = matrix_row(distances, i);
        float from_earlier = 0;
        for (int j = i + 1; j < distances.rows; j++) {
            float usual = (from_earlier + from_later[j]) / 2 / (float)MAX(j - i - 1, 1);
            float likeness = 1 - (row[j] + 1e-4F) / (usual + 1e-4F);
            matrix_row(scores, i)[j] =
                j - i < SHORTEST_PERIOD ? -INFINITY : CLAMP(likeness, -1, scale.same) - scale.alike;
            from_earlier += row[j];
            from_later[j] += row[j];
        }
    }
}

/* The best alignment that ends with a pair of cells. Pairs are numbered row by row. */
typedef struct {
    float score;
    int before, start;
} Path;

static void extend(Path *paths, int pair, int before, float gain) {
    if (before >= 0 && paths[before].score + gain > paths[pair].score)
        paths[pair] = (Path){paths[before].score + gain, before, paths[before].start};
}

/* Returns the last pair of the best alignment, or -1. Either half may go twice as fast. */
static int align(Matrix scores, float least, Path *paths) {
    int count = scores.rows, best = -1;
    const float *score = scores.data;
    for (int i = 0; i < count; i++)
        for (int j = i + 1; j < count; j++) {
            int pair = i * count + j;
            paths[pair] = (Path){score[pair], -1, pair};
            if (i == 0 || j - i < SHORTEST_PERIOD)
                continue;
            extend(paths, pair, pair - count - 1, score[pair]);
            extend(paths, pair, pair - count - 2,
                   0.75F * (score[pair] + score[pair - 1]) - WARP_COST);
            extend(paths, pair, pair - 2 * count - 1,
                   0.75F * (score[pair] + score[pair - count]) - WARP_COST);
            int first = paths[pair].start / count, second = paths[pair].start % count;
            if ((float)(i + 1 - first) >= WHOLE_PERIOD * (float)(second - first) &&
                paths[pair].score >= (best < 0 ? least : paths[best].score))
                best = pair;
        }
    return best;
}

/* Each repetition starts at the cell that the start of the one before is aligned with. */
static GArray *starts_new(const Path *paths, int last, int count) {
    int later[CELLS] = {0}, first = paths[last].start / count, reached = last / count;
    for (int pair = last, filled = reached + 1; pair >= 0; pair = paths[pair].before)
        while (filled > pair / count)
            later[--filled] = pair % count;
    GArray *starts = g_array_new(false, false, sizeof(int));
    int end = last % count + 1, period = later[reached] - reached;
    for (int at = first; 2 * (end - at) > period; at = at <= reached ? later[at] : end)
        g_array_append_val(starts, at);
    g_array_append_val(starts, end);
    return starts;
}

/* No later alignment has a cell of the stretch, or spans it. */
static void take_out(Matrix scores, int first, int end) {
    for (int i = 0; i < end; i++)
        for (int j = first; j < scores.cols; j++)
            matrix_row(scores, i)[j] = -INFINITY;
}

GPtrArray *recurrences_new(Matrix features, RepeatKind kind, GError **error) {
    Scale scale = SCALES[kind];
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_auto(Matrix) distances = {0}, scores = {0};
    if (!measure_distances(features, scale, &distances, error) ||
        !matrix_alloc(&scores, distances.rows, distances.cols, error))
        return NULL;
    score_pairs(distances, scale, scores);
    g_autofree Path *paths = g_new0(Path, matrix_size(scores));
    for (int last;
         found->len < MOST_RECURRENCES && (last = align(scores, scale.least_score, paths)) >= 0;) {
        g_autoptr(GArray) starts = starts_new(paths, last, scores.rows);
        int *at = (int *)starts->data;
        take_out(scores, at[0], at[starts->len - 1]);
        for (guint i = 0; i < starts->len; i++)
            at[i] = (int)((int64_t)at[i] * features.rows / scores.rows);
        if (starts->len > 2)
            g_ptr_array_add(found, g_steal_pointer(&starts));
    }
    return g_steal_pointer(&found);
}
