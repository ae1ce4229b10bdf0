#include "base/random.h"
#include "learn/join.h"
#include "learn/refine.h"
#include "support/support.h"

enum { ROWS = 90, SLOW = 2, FAST = 2, WIDTH = SLOW + FAST, CHANGE = 37 };

/* Both streams follow the time, and the fast one also jumps once. */
static GPtrArray *takes_new(void) {
    GPtrArray *takes = recordings_new();
    Random random = random_seeded(0, 0);
    for (int i = 0; i < 6; i++) {
        Recording *take = recording_new("take", "take", RECORDING_TABLE);
        g_ptr_array_add(takes, take);
        assert_ok(matrix_alloc(&take->features, ROWS, WIDTH, &error));
        for (int t = 0; t < ROWS; t++) {
            float time = (float)t / ROWS - 0.5F, noise = (float)random_below(&random, 100) / 2000;
            memcpy(matrix_row(take->features, t),
                   (float[]){100 * time, noise, time, t < CHANGE ? -1 : 1}, WIDTH * sizeof(float));
        }
    }
    return takes;
}

static Tensors *joined_new(const GPtrArray *takes, double fast_rate) {
    Tensors *model = tensors_new();
    assert_ok(join_fit(model, takes, (int[]){SLOW, FAST}, (double[]){1, fast_rate}, 2, &error));
    return model;
}

TEST(a_streams_variance_is_its_share_whatever_its_units) {
    g_autoptr(GPtrArray) takes = takes_new();
    g_autoptr(Tensors) model = joined_new(takes, 1);
    Matrix rows = recordings_at(takes, 0)->features;
    assert_ok(join_apply(model, rows, &error));
    double sum = 0, squares = 0;
    for (int t = 0; t < ROWS; t++) {
        sum += matrix_row(rows, t)[0];
        squares += pow(matrix_row(rows, t)[0], 2);
    }
    assert_near((squares / ROWS - pow(sum / ROWS, 2)) / WIDTH, join_share(model, 0), 0.01);
    assert_near(join_share(model, 0), 0.5, 0.15);
}

TEST(a_gap_is_filled_from_the_other_stream) {
    g_autoptr(GPtrArray) takes = takes_new();
    g_autoptr(Tensors) model = joined_new(takes, 1);
    Matrix whole = recordings_at(takes, 0)->features, gapped = recordings_at(takes, 1)->features;
    for (int t = 70; t < 80; t++)
        matrix_row(gapped, t)[0] = matrix_row(gapped, t)[1] = NAN;
    assert_ok(join_apply(model, whole, &error) && join_apply(model, gapped, &error));
    assert_near(matrix_row(gapped, 75)[0] / matrix_row(whole, 75)[0], 1, 0.25);
}

static int refined_boundary(double fast_rate, const Constraints *constraints) {
    g_autoptr(GPtrArray) takes = takes_new();
    g_autoptr(Tensors) model = joined_new(takes, fast_rate);
    g_auto(Labelling) labelling = {0};
    assert_ok(labelling_alloc(&labelling, ROWS, &error));
    for (int t = 0; t < ROWS; t++)
        labelling.step[t] = t >= 45;
    refine_boundaries(&labelling, model, recordings_at(takes, 0)->features, constraints);
    int before = 0;
    for (int t = 0; t < ROWS; t++)
        before += labelling.step[t] == 0;
    return before;
}

TEST(a_boundary_moves_to_the_faster_streams_change_but_not_past_the_users_word) {
    assert_int_equal(refined_boundary(10, NULL), CHANGE);
    assert_int_equal(refined_boundary(1, NULL), 45);
    g_auto(Constraints) said = {.marks = g_array_new(false, false, sizeof(Mark))};
    g_array_append_vals(said.marks, &(Mark){40, 0}, 1);
    assert_int_equal(refined_boundary(10, &said), 41);
    assert_ok(labelling_alloc(&said.given, ROWS, &error));
    said.given.step[44] = 0;
    assert_int_equal(refined_boundary(10, &said), 45);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_streams_variance_is_its_share_whatever_its_units),
        cmocka_unit_test(a_gap_is_filled_from_the_other_stream),
        cmocka_unit_test(a_boundary_moves_to_the_faster_streams_change_but_not_past_the_users_word),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
