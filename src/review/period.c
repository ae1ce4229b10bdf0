#include "review/period.h"

#include "math/linear.h"

enum {
    SHORTEST_PERIOD = 4,
    LONGEST_PERIOD = 8192,
    ANCHORS = 1024, /* rows that are compared with those after them */
};

/* Cycles vary in length, so a lag is averaged with those within this share of it. */
static const double BLUR = 0.08;

static void autocorrelate(Matrix rows, double *likeness, int lags) {
    int stride = MAX(rows.rows / ANCHORS, 1);
    for (int lag = 0; lag < lags; lag++) {
        int count = 0;
        for (int t = 0; t + lag < rows.rows; t += stride, count++)
            likeness[lag] += vector_dot(matrix_row(rows, t), matrix_row(rows, t + lag), rows.cols);
        likeness[lag] /= count;
    }
}

static void blur(double *blurred, const double *likeness, int lags) {
    for (int lag = 0; lag < lags; lag++) {
        int first = lag - (int)(BLUR * lag), end = MIN(lag + (int)(BLUR * lag) + 1, lags);
        for (int i = first; i < end; i++)
            blurred[lag] += likeness[i] / (end - first);
    }
}

int periods_find(Matrix rows, int periods[MOST_PERIODS], GError **error) {
    int lags = MIN(rows.rows * 2 / 3, LONGEST_PERIOD), count = 0;
    g_autofree double *likeness = alloc_new(double, 3 * (size_t)lags, error);
    if (!likeness)
        return -1;
    double *blurred = likeness + lags, *height = blurred + lags;
    autocorrelate(rows, likeness, lags);
    blur(blurred, likeness, lags);
    /* A peak counts by its rise over the lowest point since half its lag, so drift makes none. */
    for (int lag = SHORTEST_PERIOD; lag + 1 < lags; lag++)
        if (blurred[lag] >= blurred[lag - 1] && blurred[lag] > blurred[lag + 1])
            for (int i = lag / 2; i < lag; i++)
                height[lag] = MAX(height[lag], blurred[lag] - blurred[i]);
    while (count < MOST_PERIODS) {
        int best = 0;
        for (int lag = 1; lag < lags; lag++)
            best = height[lag] > height[best] ? lag : best;
        if (best == 0)
            break;
        periods[count++] = best;
        for (int lag = best * 4 / 5; lag < MIN(best * 5 / 4 + 1, lags); lag++)
            height[lag] = 0;
    }
    return count;
}
