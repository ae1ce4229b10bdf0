/* L-BFGS, and the logistic and ridge regressions. */
#include "math/lbfgs.h"
#include "math/linear.h"
#include "math/logistic.h"
#include "math/ridge.h"
#include "support/support.h"

static double rosenbrock(void *data G_GNUC_UNUSED, const float *point, float *gradient) {
    double x = point[0], valley = point[1] - x * x;
    gradient[0] = (float)(-400 * valley * x - 2 * (1 - x));
    gradient[1] = (float)(200 * valley);
    return 100 * valley * valley + (1 - x) * (1 - x);
}

TEST(lbfgs_follows_a_curved_valley_downhill_to_its_end) {
    float point[] = {-1.2F, 1};
    Job job = {0};
    g_autoptr(GArray) trace = g_array_new(false, false, sizeof(double));
    assert_ok(lbfgs_minimise((Objective){2, rosenbrock, NULL, trace}, point, 200, &job, &error));
    assert_near(point[0], 1, 0.01);
    assert_near(point[1], 1, 0.02);
    assert_near(g_array_index(trace, double, 0), 24.2, 1e-4);
    for (guint i = 1; i < trace->len; i++)
        assert_true(g_array_index(trace, double, i) <= g_array_index(trace, double, i - 1));
}

TEST(logistic_regression_gives_each_point_its_weighted_share_of_the_labels) {
    float rows[] = {-1, -1, 1, 1, 1}, weights[] = {3, 1, 1, 9, 0}, chances[3];
    int labels[] = {0, 1, 0, 1, 2};
    g_auto(Matrix) model = {0};
    Job job = {0};
    LogisticProblem problem = {{5, 1, rows}, labels, weights, 3, 1e-4};
    assert_ok(logistic_fit(problem, &model, &job, &error));
    for (int i = 0; i < 2; i++) {
        logistic_scores(model, &rows[2 * i], chances);
        vector_softmax(chances, 3);
        assert_near(chances[0], i ? 0.1 : 0.75, 5e-3);
        assert_near(chances[2], 0, 1e-3);
    }
}

TEST(logistic_regression_ends_where_the_errors_balance_the_penalty) {
    enum { ROWS = 700, COLS = 4, CLASSES = 3, PENALTY = 20 };
    Random random = random_seeded(1, 0);
    g_auto(Matrix) rows = random_matrix(&random, ROWS, COLS), model = {0};
    int labels[ROWS];
    for (int i = 0; i < ROWS; i++)
        labels[i] = vector_argmax(matrix_row(rows, i), CLASSES);
    Job job = {0};
    assert_ok(logistic_fit((LogisticProblem){rows, labels, NULL, CLASSES, PENALTY}, &model, &job,
                           &error));
    float pull[COLS] = {0}, chances[CLASSES];
    for (int i = 0; i < ROWS; i++) {
        logistic_scores(model, matrix_row(rows, i), chances);
        vector_softmax(chances, CLASSES);
        vector_add_scaled(pull, (float)(labels[i] == 0) - chances[0], matrix_row(rows, i), COLS);
    }
    assert_true(model.data[0] > 1);
    for (int j = 0; j < COLS; j++)
        assert_near(pull[j] / PENALTY, model.data[j], 0.02);
}

TEST(ridge_regression_solves_its_normal_equations) {
    Random random = random_seeded(2, 0);
    for (int count = 3; count < 40; count += 17) { /* fewer rows than columns, and more */
        g_auto(Matrix) rows = random_matrix(&random, count, 6), weights = {0};
        g_auto(Matrix) targets = random_matrix(&random, count, 2);
        assert_ok(ridge_fit(rows, targets, 3, &weights, &error));
        matrix_multiply(targets, -1, rows, AS_IS, weights, TRANSPOSED, 1);
        matrix_multiply(weights, 1, targets, TRANSPOSED, rows, AS_IS, -3);
        assert_near(vector_dot(weights.data, weights.data, 12), 0, 1e-8);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lbfgs_follows_a_curved_valley_downhill_to_its_end),
        cmocka_unit_test(logistic_regression_gives_each_point_its_weighted_share_of_the_labels),
        cmocka_unit_test(logistic_regression_ends_where_the_errors_balance_the_penalty),
        cmocka_unit_test(ridge_regression_solves_its_normal_equations),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
