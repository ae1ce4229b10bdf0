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

TEST(both_agree_with_trying_every_path) {
    for (int seed = 0; seed < 20; seed++) {
        Random random = random_seeded(seed, 0);
        g_auto(Matrix) scores = random_matrix(&random, ROWS, STATES);
        g_auto(Matrix) weights = random_matrix(&random, STATES + 2, STATES);
        weights.data[seed % (STATES * STATES)] = -INFINITY;
        Chain chain = {matrix_rows(weights, 0, STATES), matrix_row(weights, STATES),
                       matrix_row(weights, STATES + 1)};

        float posterior[ROWS * STATES], moves[STATES * STATES] = {0};
        int found[ROWS], path[ROWS];
        double best, total, sum = 0, at[ROWS * STATES] = {0}, moved[STATES * STATES] = {0};
        assert_ok(viterbi_path(scores, chain, found, &best, &error));
        assert_ok(forward_backward(scores, chain, (Matrix){ROWS, STATES, posterior},
                                   (Matrix){STATES, STATES, moves}, &total, &error));
        for (int code = 0; code < PATHS; code++) {
            double weight = weigh_path(scores, chain, code, path);
            require(weight < best + 1e-5);
            if (memcmp(path, found, sizeof path) == 0)
                assert_near(weight, best, 1e-5);
            sum += exp(weight);
            for (int t = 0; t < ROWS; t++)
                at[t * STATES + path[t]] += exp(weight);
            for (int t = 1; t < ROWS; t++)
                moved[path[t - 1] * STATES + path[t]] += exp(weight);
        }
        assert_near(total, log(sum), 1e-4);
        for (int i = 0; i < ROWS * STATES; i++)
            assert_near(posterior[i], at[i] / sum, 1e-5);
        for (int i = 0; i < STATES * STATES; i++)
            assert_near(moves[i], moved[i] / sum, 1e-4);
    }
}

TEST(probabilities_stay_finite_when_every_path_is_forbidden) {
    float scores[] = {0, -INFINITY, -1e30F, 0, -INFINITY, -INFINITY};
    float stay[] = {0, -INFINITY, -INFINITY, 0};
    Matrix rows = {3, 2, scores};
    assert_ok(forward_backward(rows, (Chain){{2, 2, stay}}, rows, (Matrix){0}, NULL, &error));
    for (int t = 0; t < 3; t++)
        assert_near(scores[2 * t] + scores[2 * t + 1], 1, 1e-6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_agree_with_trying_every_path),
        cmocka_unit_test(probabilities_stay_finite_when_every_path_is_forbidden),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
