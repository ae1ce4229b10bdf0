#include "math/subset.h"

#include "math/distances.h"

#include <math.h>
#include <string.h>

enum { MOST_SWEEPS = 8 };

/* nearest gets each row's distance to the closest of the picks, but for the one left out. */
static void cover(Matrix distances, const int *picks, int count, int left_out, float *nearest) {
    for (int i = 0; i < distances.cols; i++)
        nearest[i] = INFINITY;
    for (int k = 0; k < count; k++) {
        const float *distance = matrix_row(distances, picks[k]);
        for (int i = 0; k != left_out && i < distances.cols; i++)
            nearest[i] = MIN(nearest[i], distance[i]);
    }
}

/* The row that leaves the least summed distance when it joins the cover. */
static int best_addition(Matrix distances, const float *nearest) {
    int best = 0;
    float least = INFINITY;
    for (int row = 0; row < distances.rows; row++) {
        const float *distance = matrix_row(distances, row);
        float sum = 0;
#pragma omp simd reduction(+ : sum)
        for (int i = 0; i < distances.cols; i++)
            sum += MIN(nearest[i], distance[i]);
        if (sum < least) {
            least = sum;
            best = row;
        }
    }
    return best;
}

bool subset_select(Matrix chosen, Matrix rows, GError **error) {
    g_auto(Matrix) distances = {0}, nearest = {0};
    g_autofree int *picks = alloc_new(int, chosen.rows, error);
    if (!picks || !matrix_alloc(&distances, rows.rows, rows.rows, error) ||
        !matrix_alloc(&nearest, 1, rows.rows, error))
        return false;
    squared_distances(distances, rows, rows);
    bool changed = true;
    for (int sweep = 0; sweep < MOST_SWEEPS && changed; sweep++) {
        changed = sweep == 0;
        for (int k = 0; k < chosen.rows; k++) {
            cover(distances, picks, sweep ? chosen.rows : k, k, nearest.data);
            int pick = best_addition(distances, nearest.data);
            changed |= pick != picks[k];
            picks[k] = pick;
        }
    }
    for (int k = 0; k < chosen.rows; k++)
        memcpy(matrix_row(chosen, k), matrix_row(rows, picks[k]), rows.cols * sizeof(float));
    return true;
}
