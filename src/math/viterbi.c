#include "math/viterbi.h"

#include <math.h>

/* Extends the best path into each state by one row. */
static void extend_paths(Matrix transition, const double *best, const float *scores, double *next,
                         int *came_from) {
    int states = transition.rows;
    for (int to = 0; to < states; to++)
        next[to] = -INFINITY;
    for (int from = 0; from < states; from++) {
        const float *move = matrix_row(transition, from);
        for (int to = 0; to < states; to++)
            if (best[from] + move[to] > next[to]) {
                next[to] = best[from] + move[to];
                came_from[to] = from;
            }
    }
    for (int to = 0; to < states; to++)
        next[to] += scores[to];
}

bool viterbi_path(Matrix scores, Chain chain, int *path, double *total, GError **error) {
    size_t states = (size_t)scores.cols;
    if (total)
        *total = 0;
    if (scores.rows == 0)
        return true;
    g_autofree int *came_from = alloc_new(int, matrix_size(scores), error);
    g_autofree double *both = came_from ? alloc_new(double, 2 * states, error) : NULL;
    if (!both)
        return false;

    double *best = both;
    for (size_t k = 0; k < states; k++)
        best[k] = (double)scores.data[k] + (chain.start ? chain.start[k] : 0);
    for (int t = 1; t < scores.rows; t++) {
        double *next = both + (size_t)(t % 2) * states;
        extend_paths(chain.transition, best, matrix_row(scores, t), next, came_from + t * states);
        best = next;
    }
    int state = 0;
    for (int k = 0; k < scores.cols; k++) {
        best[k] += chain.end ? chain.end[k] : 0;
        if (best[k] > best[state])
            state = k;
    }
    if (total)
        *total = best[state];
    for (int t = scores.rows - 1; t >= 0; t--) {
        path[t] = state;
        state = came_from[t * states + state];
    }
    return true;
}
