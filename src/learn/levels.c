#include "learn/levels.h"

#include "base/labelling.h"
#include "base/limits.h"
#include "math/linear.h"
#include "math/pca.h"

#include <math.h>

/* The steps of one level over those of the next coarser one. */
static const double RATIO = 1.5;

int level_steps(Level level, int usual) {
    int steps = (int)lround(usual * pow(RATIO, (int)level - LEVEL_USUAL));
    return CLAMP(steps, 1, LIMIT_STEPS);
}

typedef struct {
    Matrix halves;   /* for the halves of each step's segments: their sum, and then their rows */
    Matrix meetings; /* steps x steps: how often the second follows the first */
} Sums;

static void sums_clear(Sums *sums) {
    matrix_clear(&sums->halves);
    matrix_clear(&sums->meetings);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sums, sums_clear)

static bool add_recording(Sums *sums, const Labelling *labelling, Matrix features, Matrix axes,
                          GError **error) {
    g_auto(Matrix) along = {0}, scene = {0};
    if (!matrix_alloc(&along, features.rows, axes.rows, error) ||
        !matrix_alloc(&scene, 1, axes.rows, error))
        return false;
    matrix_multiply(along, 1, features, AS_IS, axes, TRANSPOSED, 0);
    pca_centre(along, scene.data);
    matrix_normalise_rows(along, 1);
    for (int first = 0, end = 0, before = -1; first < labelling->rows; first = end) {
        int step = labelling->step[first];
        end = labelling_run_end(labelling, first);
        if (step < 0)
            continue;
        for (int row = first; row < end; row++) {
            float *sum = matrix_row(sums->halves, 2 * step + (row >= (first + end + 1) / 2));
            vector_add_scaled(sum, 1, matrix_row(along, row), along.cols);
            sum[along.cols]++;
        }
        if (before >= 0)
            matrix_row(sums->meetings, before)[step]++;
        before = step;
    }
    return true;
}

/* Ward's criterion: the squared error that is added when two sets of rows share one mean. */
static double cost_of_joining(const float *a, const float *b, int columns) {
    double in_a = a[columns], in_b = b[columns], distance = 0;
    if (in_a == 0 || in_b == 0)
        return 0;
    for (int c = 0; c < columns; c++)
        distance += pow(a[c] / in_a - b[c] / in_b, 2);
    return distance * in_a * in_b / (in_a + in_b);
}

/* Halves the steps whose halves differ most. */
static void halve(Labelling *labellings, int count, Matrix halves, int steps, int wanted) {
    float gains[LIMIT_STEPS] = {0};
    int second[LIMIT_STEPS] = {0};
    for (int step = 0; step < steps; step++)
        gains[step] = (float)cost_of_joining(matrix_row(halves, 2 * step),
                                             matrix_row(halves, 2 * step + 1), halves.cols - 1);
    for (int added = steps; added < wanted; added++) {
        int best = vector_argmax(gains, steps);
        second[best] = added;
        gains[best] = -1;
    }
    for (Labelling *each = labellings; each < labellings + count; each++)
        for (int first = 0, end = 0; first < each->rows; first = end) {
            int step = each->step[first];
            end = labelling_run_end(each, first);
            for (int row = (first + end + 1) / 2; step >= 0 && second[step] && row < end; row++)
                each->step[row] = second[step];
        }
}

/* Joins two steps that look alike and often follow each other. */
static void join_best(Sums *sums, int *becomes, int steps) {
    Matrix halves = sums->halves, meetings = sums->meetings;
    int kept = 0, gone = 0;
    double least = INFINITY;
    for (int a = 0; a < steps; a++)
        for (int b = a + 1; b < steps && becomes[a] == a; b++) {
            double cost = cost_of_joining(matrix_row(halves, 2 * a), matrix_row(halves, 2 * b),
                                          halves.cols - 1) /
                          (0.5 + matrix_row(meetings, a)[b] + matrix_row(meetings, b)[a]);
            if (becomes[b] == b && cost < least) {
                least = cost;
                kept = a;
                gone = b;
            }
        }
    vector_add_scaled(matrix_row(halves, 2 * kept), 1, matrix_row(halves, 2 * gone), halves.cols);
    vector_add_scaled(matrix_row(meetings, kept), 1, matrix_row(meetings, gone), steps);
    for (int step = 0; step < steps; step++) {
        matrix_row(meetings, step)[kept] += matrix_row(meetings, step)[gone];
        becomes[step] = becomes[step] == gone ? kept : becomes[step];
    }
}

static void join(Labelling *labellings, int count, Sums *sums, int steps, int wanted) {
    int becomes[LIMIT_STEPS] = {0};
    for (int step = 0; step < steps; step++) {
        becomes[step] = step;
        vector_add_scaled(matrix_row(sums->halves, 2 * step), 1,
                          matrix_row(sums->halves, 2 * step + 1), sums->halves.cols);
    }
    for (int left = steps; left > wanted; left--)
        join_best(sums, becomes, steps);
    for (Labelling *each = labellings; each < labellings + count; each++)
        for (int row = 0; row < each->rows; row++)
            each->step[row] = each->step[row] < 0 ? each->step[row] : becomes[each->step[row]];
}

bool level_derive(Labelling *labellings, const GPtrArray *recordings, Matrix axes, int steps,
                  int wanted, GError **error) {
    g_auto(Sums) sums = {0};
    int count = (int)recordings->len;
    if (!matrix_alloc(&sums.halves, 2 * steps, axes.rows + 1, error) ||
        !matrix_alloc(&sums.meetings, steps, steps, error))
        return false;
    for (int i = 0; i < count; i++)
        if (!add_recording(&sums, &labellings[i], recordings_at(recordings, i)->features, axes,
                           error))
            return false;
    if (wanted > steps)
        halve(labellings, count, sums.halves, steps, wanted);
    else
        join(labellings, count, &sums, steps, wanted);
    return true;
}
