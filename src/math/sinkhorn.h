/* Regularised optimal transport (Cuturi, 2013), drawn toward a prior Q. The plan T minimises
 *
 *     <T, cost> + regulariser * KL(T || Q)
 *
 * among those with the given row and column sums. */
#pragma once

#include "base/matrix.h"

typedef struct {
    /* One below a millionth of the costs' range is raised to that: floats resolve no finer. */
    float regulariser;
    /* Equal in total; zeros are allowed. NULL shares a total of 1 evenly. */
    const float *row_sums, *column_sums;
    /* It stops at this many, or when neither marginal has more than tolerance of mass astray. */
    int iterations;
    float tolerance;
} SinkhornOptions;

/* plan, cost and log_prior are n x m and share no memory. Costs are finite. log_prior may have
 * no data (plain entropy), and -INFINITY in it forbids a pair. astray, which may be NULL, gets the
 * summed absolute error of the worse marginal. Fails only for lack of memory. */
bool sinkhorn_solve(Matrix plan, Matrix cost, Matrix log_prior, SinkhornOptions options,
                    float *astray, GError **error);
