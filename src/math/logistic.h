/* Multinomial logistic regression. */
#pragma once

#include "base/job.h"
#include "base/matrix.h"

typedef struct {
    Matrix rows;
    const int *labels;    /* of each row, from 0 to classes - 1 */
    const float *weights; /* of each row; NULL for all 1 */
    int classes;
    double penalty; /* times half the sum of the squared coefficients */
    GArray *trace;  /* see math/lbfgs.h */
} LogisticProblem;

/* Minimises the summed cross-entropy plus the penalty. model (allocated here) is classes x
 * (cols + 1), with the intercepts last. The job is only asked whether to stop. */
bool logistic_fit(LogisticProblem problem, Matrix *model, Job *job, GError **error);

/* scores gets a row's score for each class; their softmax is the probabilities. */
void logistic_scores(Matrix model, const float *row, float *scores);
