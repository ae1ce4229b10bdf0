/* Plain C against arithmetic in doubles, and every other set against plain C, bit for bit. */
#include "math/quantised.h"
#include "support/support.h"

#include <math.h>
#include <string.h>

enum { TRIALS = 40, MOST = 1536 };

typedef enum { NORMAL, OUTLIERS, ONE_SIDED, CONSTANT, ALTERNATING, SPIKES, ZERO, SHAPES } Shape;

/* The constant, alternating and spiky vectors make the largest sums that there can be. */
static void fill(float *values, int size, Shape shape, Random *random) {
    float scale = (float)exp(3 * random_normal(random)) * (random_below(random, 2) ? 1 : -1);
    for (int i = 0; i < size; i++) {
        float x = (float)random_normal(random);
        const float choices[SHAPES] = {
            [NORMAL] = x,   [OUTLIERS] = x * x * x,         [ONE_SIDED] = fmaxf(x, -0.1F),
            [CONSTANT] = 1, [ALTERNATING] = i % 2 ? 1 : -1, [SPIKES] = i % 128 < 2,
        };
        values[i] = scale * choices[shape];
    }
}

typedef struct {
    Matrix left, right, bias, before; /* right has a row for each column */
    bool add;
} Problem;

static Problem problem_new(Random *random, Arena *arena) {
    Problem problem = {.add = random_below(random, 2)};
    int rows = 1 + random_below(random, 14), columns = 1 + random_below(random, 90);
    int depth = LANES * (1 + random_below(random, 28));
    assert_ok(arena_matrix(arena, &problem.left, rows, depth, &error) &&
              arena_matrix(arena, &problem.right, columns, depth, &error) &&
              arena_matrix(arena, &problem.bias, 1, columns, &error) &&
              arena_matrix(arena, &problem.before, rows, round_up_to(columns, LANES), &error));
    for (int i = 0; i < rows; i++)
        fill(matrix_row(problem.left, i), depth, random_below(random, SHAPES), random);
    for (int i = 0; i < columns; i++)
        fill(matrix_row(problem.right, i), depth, random_below(random, SHAPES), random);
    fill(problem.bias.data, columns, NORMAL, random);
    fill(problem.before.data, (int)matrix_size(problem.before), NORMAL, random);
    return problem;
}

static Matrix solve(Problem problem, Arithmetic arithmetic, Arena *arena) {
    Product product = {.stride = problem.before.cols, .add = problem.add};
    Matrix out;
    int depth = problem.left.cols;
    assert_ok(whole_rows_alloc(&product.rows, problem.left.rows, depth, arena, &error) &&
              whole_columns_alloc(&product.columns, arithmetic, problem.right.rows, depth, arena,
                                  &error) &&
              arena_matrix(arena, &out, problem.before.rows, problem.before.cols, &error));
    product.out = memcpy(out.data, problem.before.data, matrix_size(out) * sizeof(float));
    for (int i = 0; i < problem.left.rows; i++)
        whole_rows_put(&product.rows, arithmetic, i, matrix_row(problem.left, i), depth);
    for (int i = 0; i < problem.right.rows; i++)
        whole_columns_put(&product.columns, arithmetic, i, matrix_row(problem.right, i), depth,
                          problem.bias.data[i]);
    whole_multiply(arithmetic, product);
    return out;
}

static double dot(const float *a, const float *b, int size) {
    double sum = 0;
    for (int i = 0; i < size; i++)
        sum += (double)a[i] * b[i];
    return sum;
}

static void check_product(Problem problem, Matrix out, double share_of_lengths) {
    int depth = problem.left.cols;
    for (int i = 0; i < problem.left.rows; i++)
        for (int j = 0; j < problem.right.rows; j++) {
            const float *a = matrix_row(problem.left, i), *b = matrix_row(problem.right, j);
            double bias = problem.bias.data[j];
            double before = problem.add ? matrix_row(problem.before, i)[j] : 0;
            assert_near(matrix_row(out, i)[j], dot(a, b, depth) + bias + before,
                        share_of_lengths * sqrt(dot(a, a, depth) * dot(b, b, depth)) +
                            1e-6 * (fabs(bias) + fabs(before)));
        }
}

TEST(plain_products_are_near_the_true_ones) {
    Random random = random_seeded(1, 0);
    for (int trial = 0; trial < TRIALS; trial++) {
        g_autoptr(GPtrArray) arena = arena_new();
        Problem problem = problem_new(&random, arena);
        check_product(problem, solve(problem, (Arithmetic){kernels_at(0), 16}, arena), 5e-4);
        check_product(problem, solve(problem, (Arithmetic){kernels_at(0), 8}, arena), 5e-2);
    }
}

TEST(every_set_multiplies_as_plain_c_does) {
    if (!kernels_at(1))
        skip();
    Random random = random_seeded(2, 0);
    for (int trial = 0; trial < 2 * TRIALS; trial++) {
        g_autoptr(GPtrArray) arena = arena_new();
        Problem problem = problem_new(&random, arena);
        int bits = trial % 2 ? 8 : 16;
        Matrix plain = solve(problem, (Arithmetic){kernels_at(0), bits}, arena);
        for (int level = 1; kernels_at(level); level++) {
            Matrix out = solve(problem, (Arithmetic){kernels_at(level), bits}, arena);
            assert_memory_equal(out.data, plain.data, matrix_size(plain) * sizeof(float));
        }
    }
}

typedef struct {
    float normalised[MOST], gelu[MOST], powers[MOST], sum;
} RowResults;

static void run_row_kernels(const Kernels *kernels, const float *values, int size,
                            RowResults *out) {
    *out = (RowResults){0};
    kernels->normalise(out->normalised, values, size, 1e-6F);
    kernels->gelu(memcpy(out->gelu, values, size * sizeof(float)), size);
    out->sum = kernels->exponentiate(memcpy(out->powers, values, size * sizeof(float)), size);
}

TEST(plain_row_kernels_follow_their_formulas) {
    float values[MOST];
    double mean = 0, variance = 0, sum = 0;
    for (int i = 0; i < MOST; i++) {
        values[i] = (float)(i - 900) / 40;
        mean += values[i] / MOST;
    }
    for (int i = 0; i < MOST; i++)
        variance += (values[i] - mean) * (values[i] - mean) / MOST;
    RowResults plain;
    run_row_kernels(kernels_at(0), values, MOST, &plain);
    for (int i = 0; i < MOST; i++) {
        double x = values[i], power = exp2(x - values[MOST - 1]);
        assert_near(plain.normalised[i], (x - mean) / sqrt(variance + 1e-6), 1e-5);
        assert_near(plain.gelu[i], x * (1 + erf(x / G_SQRT2)) / 2, 2e-5);
        assert_near(plain.powers[i], power, 5e-6 * power);
        sum += power;
    }
    assert_near(plain.sum, sum, 1e-5 * sum);
}

TEST(every_set_works_along_a_row_as_plain_c_does) {
    if (!kernels_at(1))
        skip();
    Random random = random_seeded(3, 0);
    for (int trial = 0; trial < TRIALS; trial++) {
        float values[MOST];
        int size = LANES * (1 + random_below(&random, MOST / LANES));
        fill(values, size, trial % SHAPES, &random);
        RowResults plain, other;
        run_row_kernels(kernels_at(0), values, size, &plain);
        for (int level = 1; kernels_at(level); level++) {
            run_row_kernels(kernels_at(level), values, size, &other);
            assert_memory_equal(&other, &plain, sizeof plain);
        }
    }
}

TEST(the_environment_can_force_a_lower_level) {
    int level = 0;
    for (; kernels_at(level); level++) {
        g_setenv("STEPWISE_KERNELS", kernels_at(level)->name, true);
        assert_ptr_equal(kernels_best(), kernels_at(level));
    }
    g_unsetenv("STEPWISE_KERNELS");
    assert_ptr_equal(kernels_best(), kernels_at(level - 1));
    print_message("tested up to %s\n", kernels_best()->name);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plain_products_are_near_the_true_ones),
        cmocka_unit_test(every_set_multiplies_as_plain_c_does),
        cmocka_unit_test(plain_row_kernels_follow_their_formulas),
        cmocka_unit_test(every_set_works_along_a_row_as_plain_c_does),
        cmocka_unit_test(the_environment_can_force_a_lower_level),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
