#include "math/viterbi.h"
#include "support/support.h"

enum { ROWS = 5, STATES = 3, PATHS = 243 };

static double weigh_path(Matrix scores, Chain chain, int code, int *path) {
    double weight = 0;
    for (int t = 0; t < ROWS; t++, code /= STATES) {
        path[t] = code % STATES;
        weight += matrix_row(scores, t)[path[t]];
        weight += t ? matrix_row(chain.transition, path[t - 1])[path[t]] : chain.start[path[t]];
    }
    return weight + chain.end[path[ROWS - 1]];
}

TEST(the_path_is_the_best_of_all) {
    for (int seed = 0; seed < 20; seed++) {
        Random random = random_seeded(seed, 0);
        g_auto(Matrix) scores = random_matrix(&random, ROWS, STATES);
        g_auto(Matrix) weights = random_matrix(&random, STATES + 2, STATES);
        weights.data[seed % (STATES * STATES)] = -INFINITY;
        Chain chain = {matrix_rows(weights, 0, STATES), matrix_row(weights, STATES),
                       matrix_row(weights, STATES + 1)};

        int found[ROWS], path[ROWS];
        double best = 0;
        assert_ok(viterbi_path(scores, chain, found, &best, &error));
        for (int code = 0; code < PATHS; code++) {
            double weight = weigh_path(scores, chain, code, path);
            require(weight < best + 1e-5);
            if (memcmp(path, found, sizeof path) == 0)
                assert_near(weight, best, 1e-5);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_path_is_the_best_of_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
