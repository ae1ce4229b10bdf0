#include "math/logistic.h"

#include "math/lbfgs.h"
#include "math/linear.h"

#include <math.h>
#include <string.h>

enum { BLOCK_ROWS = 512, MOST_ITERATIONS = 100 };
/* The intercepts get this share of the penalty, which keeps that of an absent class finite. */
static const double INTERCEPT_PENALTY = 0.01;

typedef struct {
    LogisticProblem problem;
    Matrix block, scores; /* rows with a 1 after each, and their scores */
    double total;         /* of the weights */
} Fit;

static float weight_of(const LogisticProblem *problem, int row) {
    return problem->weights ? problem->weights[row] : 1;
}

static double add_block(const Fit *fit, const int *members, int count, Matrix model,
                        Matrix gradient) {
    const LogisticProblem *problem = &fit->problem;
    int cols = problem->rows.cols;
    Matrix block = matrix_rows(fit->block, 0, count), scores = matrix_rows(fit->scores, 0, count);
    for (int i = 0; i < count; i++) {
        memcpy(matrix_row(block, i), matrix_row(problem->rows, members[i]), cols * sizeof(float));
        matrix_row(block, i)[cols] = 1;
    }
    matrix_multiply(scores, 1, block, AS_IS, model, TRANSPOSED, 0);
    double loss = 0;
    for (int i = 0; i < count; i++) {
        float *row = matrix_row(scores, i), weight = weight_of(problem, members[i]);
        int label = problem->labels[members[i]];
        float own = row[label];
        loss += weight * (vector_softmax(row, scores.cols) - own);
        row[label] -= 1;
        for (int c = 0; c < scores.cols; c++)
            row[c] *= weight;
    }
    matrix_multiply(gradient, (float)(1 / fit->total), scores, TRANSPOSED, block, AS_IS, 1);
    return loss;
}

static double mean_loss(void *data, const float *values, float *slopes) {
    const Fit *fit = data;
    Matrix model = {fit->problem.classes, fit->block.cols, (float *)values};
    Matrix gradient = {model.rows, model.cols, slopes};
    double loss = 0;
    for (size_t i = 0; i < matrix_size(model); i++) {
        bool intercept = (i + 1) % model.cols == 0;
        double penalty = fit->problem.penalty * (intercept ? INTERCEPT_PENALTY : 1);
        loss += penalty * values[i] * values[i] / 2;
        slopes[i] = (float)(penalty * values[i] / fit->total);
    }
    int members[BLOCK_ROWS], rows = fit->problem.rows.rows;
    for (int row = 0, count = 0; row < rows; row++) {
        if (weight_of(&fit->problem, row) > 0)
            members[count++] = row;
        if (count == BLOCK_ROWS || (row == rows - 1 && count > 0)) {
            loss += add_block(fit, members, count, model, gradient);
            count = 0;
        }
    }
    return loss / fit->total;
}

bool logistic_fit(LogisticProblem problem, Matrix *model, Job *job, GError **error) {
    g_auto(Matrix) block = {0}, scores = {0};
    if (!matrix_alloc(model, problem.classes, problem.rows.cols + 1, error) ||
        !matrix_alloc(&block, BLOCK_ROWS, model->cols, error) ||
        !matrix_alloc(&scores, BLOCK_ROWS, problem.classes, error))
        return false;
    Fit fit = {problem, block, scores};
    for (int i = 0; i < problem.rows.rows; i++)
        fit.total += weight_of(&problem, i);
    Objective objective = {(int)matrix_size(*model), mean_loss, &fit, problem.trace};
    return fit.total == 0 || lbfgs_minimise(objective, model->data, MOST_ITERATIONS, job, error);
}

void logistic_scores(Matrix model, const float *row, float *scores) {
    int cols = model.cols - 1;
    for (int c = 0; c < model.rows; c++)
        scores[c] = vector_dot(matrix_row(model, c), row, cols) + matrix_row(model, c)[cols];
}
