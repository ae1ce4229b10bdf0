#include "math/distances.h"
#include "math/sinkhorn.h"
#include "math/vectorise.h"
#include "support/json_matrix.h"

#include <math.h>

static Matrix solved(Matrix cost, Matrix log_prior, SinkhornOptions options, float *astray) {
    Matrix plan = {0};
    assert_ok(matrix_alloc(&plan, cost.rows, cost.cols, &error));
    assert_ok(sinkhorn_solve(plan, cost, log_prior, options, astray, &error));
    return plan;
}

static Matrix distances_of(Matrix a, Matrix b) {
    Matrix cost = {0};
    assert_ok(matrix_alloc(&cost, a.rows, b.rows, &error));
    squared_distances(cost, a, b);
    return cost;
}

/* The summed error of the worse marginal, against even ones. */
static double mass_astray(Matrix plan) {
    double rows = 0, columns = 0;
    for (int i = 0; i < plan.rows; i++) {
        double sum = 0;
        for (int j = 0; j < plan.cols; j++)
            sum += matrix_row(plan, i)[j];
        rows += fabs(sum - 1.0 / plan.rows);
    }
    for (int j = 0; j < plan.cols; j++) {
        double sum = 0;
        for (int i = 0; i < plan.rows; i++)
            sum += matrix_row(plan, i)[j];
        columns += fabs(sum - 1.0 / plan.cols);
    }
    return MAX(rows, columns);
}

TEST(plans_match_pot) {
    g_autoptr(json_t) cases = parse_json(contents_of(fixture("sinkhorn.json")));
    assert_int_equal(json_array_size(cases), 4);
    for (size_t c = 0; c < json_array_size(cases); c++) {
        const json_t *given = json_array_get(cases, c);
        g_auto(Matrix) cost = json_matrix(given, "cost"), prior = json_matrix(given, "log_prior"),
                       rows = json_matrix(given, "row_sums"), wanted = json_matrix(given, "plan"),
                       columns = json_matrix(given, "column_sums");
        SinkhornOptions options = {(float)json_number_value(json_object_get(given, "regulariser")),
                                   rows.data, columns.data, 20000, 1e-6F};
        g_auto(Matrix) plan = solved(cost, prior, options, NULL);
        for (size_t i = 0; i < matrix_size(plan); i++)
            assert_near(plan.data[i], wanted.data[i], 1e-5);
    }
}

TEST(marginals_are_met_at_any_size_and_regulariser_and_the_error_is_reported) {
    Random random = random_seeded(1, 0);
    for (int round = 0; round < 60; round++) {
        g_auto(Matrix) a = random_matrix(&random, 1 + random_below(&random, 40), 3),
                       b = random_matrix(&random, 1 + random_below(&random, 40), 3),
                       cost = distances_of(a, b);
        SinkhornOptions options = {powf(10, (float)(2 - round % 12)), .iterations = 20000,
                                   .tolerance = 1e-3F};
        float astray = 1;
        g_auto(Matrix) plan = solved(cost, (Matrix){0}, options, &astray);
        assert_near(astray, 0, 1e-3);
        assert_near(mass_astray(plan), astray, 1e-5);

        options.iterations = 2;
        g_auto(Matrix) rough = solved(cost, (Matrix){0}, options, &astray);
        assert_near(mass_astray(rough), astray, 1e-5);
    }
}

TEST(a_tiny_regulariser_sorts_points_on_a_line) {
    float a[] = {0.3F, 0.1F, 0.9F, 0.5F}, b[] = {7.4F, 7.1F, 7.2F, 7.8F};
    const int partner[] = {2, 1, 3, 0};
    g_auto(Matrix) cost = distances_of((Matrix){4, 1, a}, (Matrix){4, 1, b});
    SinkhornOptions options = {1e-20F, .iterations = 1000, .tolerance = 1e-5F};
    g_auto(Matrix) plan = solved(cost, (Matrix){0}, options, NULL);
    for (int i = 0; i < 4; i++)
        assert_near(matrix_row(plan, i)[partner[i]], 0.25, 1e-4);
}

TEST(identical_points_follow_the_prior_and_forbidden_pairs_get_nothing) {
    float zeros[4] = {0}, prior[] = {-INFINITY, -900, -3, -INFINITY};
    SinkhornOptions options = {0, .iterations = 100, .tolerance = 1e-6F};
    g_auto(Matrix) even = solved((Matrix){2, 2, zeros}, (Matrix){0}, options, NULL),
                   led = solved((Matrix){2, 2, zeros}, (Matrix){2, 2, prior}, options, NULL);
    for (int i = 0; i < 4; i++) {
        assert_near(even.data[i], 0.25, 1e-6);
        assert_near(led.data[i], i == 1 || i == 2 ? 0.5 : 0, 1e-6);
    }
}

TEST(the_fast_exponential_is_close_and_then_zero) {
    for (int i = 0; i < 4990; i++)
        assert_near(exp_or_zero(-0.01F * (float)i) / expf(-0.01F * (float)i), 1, 5e-6);
    assert_near(exp_or_zero(-51), 0, 0);
    assert_near(exp_or_zero(-INFINITY), 0, 0);
    assert_near(exp_or_zero(NAN), 0, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plans_match_pot),
        cmocka_unit_test(marginals_are_met_at_any_size_and_regulariser_and_the_error_is_reported),
        cmocka_unit_test(a_tiny_regulariser_sorts_points_on_a_line),
        cmocka_unit_test(identical_points_follow_the_prior_and_forbidden_pairs_get_nothing),
        cmocka_unit_test(the_fast_exponential_is_close_and_then_zero),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
