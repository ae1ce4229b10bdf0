#include "math/soft_dtw.h"
#include "support/support.h"

#include <math.h>

static const float GAMMA = 0.7F;

/* The summed weight of every path from the first cell to (i, j). */
static double weight_of_paths(Matrix cost, int i, int j) {
    if (i < 0 || j < 0)
        return 0;
    double before = i + j == 0 ? 1
                               : weight_of_paths(cost, i - 1, j) + weight_of_paths(cost, i, j - 1) +
                                     weight_of_paths(cost, i - 1, j - 1);
    return before * exp(-(double)matrix_row(cost, i)[j] / GAMMA);
}

static double by_brute_force(Matrix cost) {
    return -GAMMA * log(weight_of_paths(cost, cost.rows - 1, cost.cols - 1));
}

TEST(value_and_gradient_match_a_sum_over_all_paths) {
    Random random = random_seeded(1, 0);
    for (int shape = 0; shape < 16; shape++) {
        g_auto(Matrix) cost = random_matrix(&random, 1 + shape / 4, 1 + shape % 4),
                       visits = random_matrix(&random, cost.rows, cost.cols);
        float value = 0;
        assert_ok(soft_dtw(cost, GAMMA, &value, visits, &error));
        assert_near(value, by_brute_force(cost), 1e-5);
        for (size_t i = 0; i < matrix_size(cost); i++) {
            float held = cost.data[i];
            cost.data[i] = held + 1e-3F;
            assert_near(visits.data[i], (by_brute_force(cost) - value) / 1e-3, 3e-3);
            cost.data[i] = held;
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(value_and_gradient_match_a_sum_over_all_paths),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
