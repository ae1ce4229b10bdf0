#include "review/activity.h"

#include "math/quantile.h"

static const float *clamped(Matrix features, int row, Columns columns) {
    return matrix_row(features, CLAMP(row, 0, features.rows - 1)) + columns.first;
}

double *activity_new(Matrix features, Columns columns, int reach, GError **error) {
    g_autofree double *jump = g_new0(double, columns.count);
    double *activity = alloc_new(double, features.rows, error);
    for (int t = -reach; activity && t < features.rows; t++) {
        const float *before = clamped(features, t - 1 - reach, columns);
        const float *middle = clamped(features, t - 1, columns);
        const float *after = clamped(features, t - 1 + reach, columns);
        double sum = 0;
        for (int c = 0; c < columns.count; c++) {
            jump[c] += ((double)after[c] - middle[c]) - ((double)middle[c] - before[c]);
            sum += jump[c] * jump[c];
        }
        if (t >= 0)
            activity[t] = sqrt(sum) / reach;
    }
    return activity;
}

double activity_level(const double *activity, int rows, const int *steps, int step, double share) {
    enum { MOST = 4096 };
    double taken[MOST];
    int count = 0;
    for (int t = 0; t < rows; t += rows / MOST + 1)
        if (!steps || steps[t] == step)
            taken[count++] = activity[t];
    return quantile_of(taken, count, share);
}

Rows longest_below(const double *activity, int rows, double level) {
    /* The largest sum of +1 for each row below and -BREAK_COST for each above. */
    enum { BREAK_COST = 4 };
    Rows longest = {0};
    for (int first = 0, sum = 0, most = 0, t = 0; t < rows; t++) {
        sum += activity[t] > level ? -BREAK_COST : 1;
        if (sum <= 0) {
            sum = 0;
            first = t + 1;
        } else if (sum > most) {
            most = sum;
            longest = (Rows){first, t + 1};
        }
    }
    return longest;
}
