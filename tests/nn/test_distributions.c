#include "nn/choice.h"
#include "nn/gaussian.h"
#include "nn/shape.h"
#include "support/gradients.h"

#include <math.h>

enum { ROWS = 5, COLS = 6, HALF = COLS / 2 };

typedef struct {
    Parameter x;
    Activation op;
} Case;

static Node *record_case(Tape *tape, void *data) {
    const Case *c = data;
    return c->op(tape, tape_parameter(tape, c->x));
}

static Node *said_yes(Tape *tape, Node *x) {
    return nn_logistic_loss(tape, x, true);
}

static Node *said_no(Tape *tape, Node *x) {
    return nn_logistic_loss(tape, x, false);
}

static Node *chosen_error(Tape *tape, Node *x) {
    return nn_chosen_error(tape, x, (const int[ROWS]){5, 0, 1, 1, 2},
                           (const float[ROWS]){1, -2, 0, 3, 1});
}

static Node *sample(Tape *tape, Node *x) {
    return gaussian_sample(tape, gaussian_from_columns(tape, x), nn_columns(tape, x, 1, HALF));
}

static Node *divergence(Tape *tape, Node *x) {
    return gaussian_divergence(tape, gaussian_from_columns(tape, x));
}

static Node *surprise(Tape *tape, Node *x) {
    return gaussian_surprise(tape, gaussian_from_columns(tape, x), nn_columns(tape, x, 2, HALF));
}

static Node *stacked_with_a_constant(Tape *tape, Node *x) {
    Node *parts[] = {nn_rows(tape, x, 1, 3), nn_filled(tape, 2, COLS, 1), x};
    return nn_stack(tape, parts, 3);
}

TEST(every_gradient_matches_finite_differences) {
    const Activation ops[] = {nn_softmax, nn_entropy, said_yes,
                              said_no,    sample,     chosen_error,
                              divergence, surprise,   stacked_with_a_constant};
    for (size_t i = 0; i < G_N_ELEMENTS(ops); i++) {
        g_autoptr(Parameters) parameters = parameters_new();
        Case c = {parameters_declare(parameters, "test", "x", ROWS, COLS, 2), ops[i]};
        Random random = random_seeded(i, 0);
        assert_ok(parameters_initialise(parameters, &random, &error));
        assert_gradient(parameters, record_case, &c);
    }
}

static float value_of(const Node *node) {
    require(node);
    return node->value.data[0];
}

TEST(losses_have_their_textbook_values) {
    g_autoptr(Tape) tape = tape_new(NULL);
    assert_near(value_of(nn_entropy(tape, nn_filled(tape, 2, 8, 3))), log(8), 1e-6);
    Node *three_to_one = nn_filled(tape, 2, 1, logf(3));
    assert_near(value_of(said_yes(tape, three_to_one)), -log(0.75), 1e-6);
    assert_near(value_of(said_no(tape, three_to_one)), -log(0.25), 1e-6);

    Gaussian gaussian = {nn_filled(tape, 2, 3, 1), nn_filled(tape, 2, 3, logf(4))};
    assert_near(value_of(gaussian_divergence(tape, gaussian)), (4 + 1 - 1 - log(4)) / 2, 1e-6);
    assert_near(value_of(gaussian_sample(tape, gaussian, nn_filled(tape, 2, 3, 3))), 7, 1e-5);
    double each = (16.0 / 4 + log(4)) / 2;
    assert_near(value_of(gaussian_surprise(tape, gaussian, nn_filled(tape, 2, 3, 5))), each, 1e-5);
    assert_near(gaussian_row_surprise(gaussian, 1, (const float[]){5, 5, 5}), 3 * each, 1e-5);
}

TEST(extreme_scores_give_finite_losses) {
    g_autoptr(Tape) tape = tape_new(NULL);
    assert_near(value_of(said_no(tape, nn_filled(tape, 1, 1, 500))), 500, 1e-3);
    assert_near(value_of(said_yes(tape, nn_filled(tape, 1, 1, 500))), 0, 1e-6);
    float scores[] = {500, -500};
    assert_near(value_of(nn_entropy(tape, tape_constant(tape, (Matrix){1, 2, scores}))), 0, 1e-6);
    assert_true(isfinite(value_of(divergence(tape, nn_filled(tape, 1, COLS, 500)))));
}

TEST(choices_are_drawn_as_often_as_their_probability) {
    enum { DRAWS = 4000 };
    float probabilities[] = {0.25F, 0, 0.6F, 0.15F};
    int counts[4] = {0};
    Random random = random_seeded(1, 0);
    for (int i = 0; i < DRAWS; i++) {
        int chosen = 0;
        draw_choices((Matrix){1, 4, probabilities}, &random, &chosen);
        counts[chosen]++;
    }
    assert_int_equal(counts[1], 0);
    for (int k = 0; k < 4; k++)
        assert_near((double)counts[k] / DRAWS, probabilities[k], 0.025);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_gradient_matches_finite_differences),
        cmocka_unit_test(losses_have_their_textbook_values),
        cmocka_unit_test(extreme_scores_give_finite_losses),
        cmocka_unit_test(choices_are_drawn_as_often_as_their_probability),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
