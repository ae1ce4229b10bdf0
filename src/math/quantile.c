#include "math/quantile.h"

#include <math.h>
#include <stdlib.h>

static int compare_doubles(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

void sort_doubles(double *values, int count) {
    if (count > 1)
        qsort(values, count, sizeof *values, compare_doubles);
}

double quantile_of_sorted(const double *sorted, int count, double share) {
    if (count == 0)
        return NAN;
    double place = share * (count - 1);
    int below = (int)place;
    if (below + 1 >= count)
        return sorted[count - 1];
    return sorted[below] + (place - below) * (sorted[below + 1] - sorted[below]);
}
