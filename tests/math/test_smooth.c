#include "math/smooth.h"
#include "support/support.h"

TEST(a_spike_becomes_a_gaussian_and_a_constant_stays) {
    float rows[41][2] = {[20] = {1}}, smoothed[41][2];
    for (int i = 0; i < 41; i++)
        rows[i][1] = 7;
    smooth_rows((Matrix){41, 2, smoothed[0]}, (Matrix){41, 2, rows[0]}, 2);
    for (int i = 0; i < 41; i++) {
        assert_near(smoothed[i][0], exp(-(i - 20) * (i - 20) / 8.0) / sqrt(8 * G_PI), 1e-3);
        assert_near(smoothed[i][1], 7, 1e-5);
    }
}

TEST(pooling_averages_equal_shares_or_repeats) {
    float rows[] = {1, 3, 5, 7, 9}, fewer[2], more[10];
    pool_rows((Matrix){2, 1, fewer}, (Matrix){5, 1, rows});
    pool_rows((Matrix){10, 1, more}, (Matrix){5, 1, rows});
    assert_near(fewer[0], 2, 1e-6);
    assert_near(fewer[1], 7, 1e-6);
    for (int i = 0; i < 10; i++)
        assert_near(more[i], rows[i / 2], 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_spike_becomes_a_gaussian_and_a_constant_stays),
        cmocka_unit_test(pooling_averages_equal_shares_or_repeats),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
