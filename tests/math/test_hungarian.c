#include "support/support.h"

#include "math/hungarian.h"

enum { MOST = 6 };

/* The least cost of giving `left` of the rows from `row` on a column that is not yet used. */
static double brute_force(const double *cost, int rows, int cols, int row, int left, int used) {
    if (left == 0 || row == rows)
        return left == 0 ? 0 : INFINITY;
    double least = brute_force(cost, rows, cols, row + 1, left, used);
    for (int j = 0; j < cols; j++)
        if (!(used >> j & 1))
            least = fmin(least, cost[row * cols + j] + brute_force(cost, rows, cols, row + 1,
                                                                   left - 1, used | 1 << j));
    return least;
}

TEST(costs_as_little_as_brute_force_in_any_shape) {
    Random random = random_seeded(1, 0);
    for (int trial = 0; trial < 300; trial++) {
        int rows = random_below(&random, MOST + 1), cols = random_below(&random, MOST + 1);
        double cost[MOST * MOST] = {0}, sum = 0;
        for (int i = 0; i < rows * cols; i++)
            cost[i] = trial % 2 ? random_normal(&random) : random_below(&random, 3);
        int column_of[MOST], used = 0, matched = 0;
        assert_ok(hungarian_solve(cost, rows, cols, column_of, &error));
        for (int i = 0; i < rows; i++) {
            if (column_of[i] < 0)
                continue;
            assert_false(used >> column_of[i] & 1);
            used |= 1 << column_of[i];
            sum += cost[i * cols + column_of[i]];
            matched++;
        }
        assert_int_equal(matched, MIN(rows, cols));
        assert_near(sum, brute_force(cost, rows, cols, 0, matched, 0), 1e-9);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(costs_as_little_as_brute_force_in_any_shape),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
