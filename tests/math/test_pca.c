#include "math/linear.h"
#include "math/pca.h"
#include "support/support.h"

/* Faint noise, plus waves of amplitude 6 and 3 along the columns 1 and 4. */
static void check_planted_axes(int cols) {
    Random random = random_seeded(1, 0);
    g_auto(Matrix) rows = random_matrix(&random, 64, cols), axes = {0};
    matrix_normalise_rows(rows, 0.1F);
    for (int i = 0; i < rows.rows; i++) {
        matrix_row(rows, i)[1] += 10 + (i & 1 ? 6.0F : -6.0F);
        matrix_row(rows, i)[4] += i & 2 ? 3 : -3;
    }
    g_autofree float *mean = g_new(float, cols);
    float variances[3];
    pca_centre(rows, mean);
    assert_ok(pca_axes(rows, 3, &axes, variances, &error));
    assert_near(mean[1], 10, 0.05);
    assert_near(fabsf(matrix_row(axes, 0)[1]), 1, 1e-3);
    assert_near(fabsf(matrix_row(axes, 1)[4]), 1, 1e-3);
    assert_near(variances[0], 36, 0.2);
    assert_near(variances[1], 9, 0.2);
    assert_near(variances[2], 0, 0.01);
}

TEST(finds_planted_axes_among_few_columns) {
    check_planted_axes(8);
}

TEST(finds_planted_axes_among_many_columns) {
    check_planted_axes(700);
}

TEST(a_few_rows_of_zeros_give_finite_axes) {
    g_auto(Matrix) rows = {0}, axes = {0};
    assert_ok(matrix_alloc(&rows, 2, 600, &error) && pca_axes(rows, 5, &axes, NULL, &error));
    assert_int_equal(axes.rows, 5);
    assert_near(vector_dot(axes.data, axes.data, 5 * 600), 2, 1e-4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_planted_axes_among_few_columns),
        cmocka_unit_test(finds_planted_axes_among_many_columns),
        cmocka_unit_test(a_few_rows_of_zeros_give_finite_axes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
