#include "review/phases.h"

#include "math/linear.h"
#include "review/motion.h"
#include "review/warp.h"

#include <string.h>

static const int ROUNDS = 3;
static const float BEND = 0.2F;
/* A larger warp is left out: so long a recording has rows enough for even shares to do. */
enum { MOST_PAIRS = 1 << 24 };

bool phases_assign(Matrix phases, const Example *example, GError **error) {
    int rows = example->rows.rows, *classes = example->classes, runs = 0;
    g_autofree int *order = alloc_new(int, rows, error);
    g_autofree double *partner = order ? alloc_new(double, rows, error) : NULL;
    if (!partner)
        return false;
    for (int t = 0; t < rows; t++)
        if (t == 0 || classes[t] != classes[t - 1])
            order[runs++] = classes[t];
    if ((int64_t)rows * runs > MOST_PAIRS)
        return true;
    g_auto(Matrix) view = {0}, expected = {0};
    if (!matching_view(&view, example->rows, NULL, error) ||
        !matrix_alloc(&expected, runs, phases.cols, error))
        return false;
    for (int i = 0; i < runs; i++)
        memcpy(matrix_row(expected, i), matrix_row(phases, order[i]), phases.cols * sizeof(float));
    if (!warp_rows(view, expected, BEND, partner, error))
        return false;
    for (int t = 0; t < rows; t++)
        classes[t] = order[(int)partner[t]];
    return true;
}

static bool average(Matrix *phases, const Example *examples, int count, int classes,
                    GError **error) {
    if (!matrix_alloc(phases, classes, 2 * examples->rows.cols, error))
        return false;
    for (const Example *example = examples; example < examples + count; example++) {
        g_auto(Matrix) view = {0};
        if (!matching_view(&view, example->rows, NULL, error))
            return false;
        for (int t = 0; t < view.rows; t++)
            vector_add_scaled(matrix_row(*phases, example->classes[t]), 1, matrix_row(view, t),
                              view.cols);
    }
    matrix_normalise_rows(*phases, 1);
    return true;
}

bool phases_learn(Matrix *phases, const Example *examples, int count, int classes, GError **error) {
    for (int round = 0; round < ROUNDS; round++) {
        if (!average(phases, examples, count, classes, error))
            return false;
        for (int i = 0; i < count; i++)
            if (!phases_assign(*phases, &examples[i], error))
                return false;
    }
    return true;
}
