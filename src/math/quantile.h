/* Order statistics. */
#pragma once

void sort_doubles(double *values, int count);

/* Of sorted values, interpolated as NumPy does; share is from 0 to 1. NAN when there are none. */
double quantile_of_sorted(const double *sorted, int count, double share);

/* Both sort the values. */
static inline double quantile_of(double *values, int count, double share) {
    sort_doubles(values, count);
    return quantile_of_sorted(values, count, share);
}

static inline double median_of(double *values, int count) {
    return quantile_of(values, count, 0.5);
}
