#include "plan/glimpse.h"

#include "math/linear.h"

void glimpse_mean(Glimpse glimpse, float *mean) {
    matrix_mean_row(glimpse.rows, mean);
}
