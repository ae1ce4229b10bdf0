#include "nn/layers.h"
#include "support/gradients.h"

#include <math.h>

enum { ROWS = 5, COLS = 4 };

typedef struct {
    Parameter a, b;
    Node *(*op)(Tape *tape, Node *a, Node *b);
    Activation unary;
} Case;

static Node *record_case(Tape *tape, void *data) {
    const Case *c = data;
    Node *a = tape_parameter(tape, c->a);
    return c->op ? c->op(tape, a, tape_parameter(tape, c->b)) : c->unary(tape, a);
}

static void check_case(Case c) {
    g_autoptr(Parameters) parameters = parameters_new();
    c.a = parameters_declare(parameters, "test", "a", ROWS, COLS, 2);
    c.b = parameters_declare(parameters, "test", "b", ROWS, COLS, 2);
    Random random = random_seeded(3, 0);
    assert_ok(parameters_initialise(parameters, &random, &error));
    assert_gradient(parameters, record_case, &c);
}

static Node *linear_from_rows(Tape *tape, Node *a, Node *b) {
    return nn_linear(tape, a, nn_rows(tape, b, 0, COLS), nn_rows(tape, b, COLS, 1));
}

static Node *used_twice(Tape *tape, Node *a, Node *b) {
    Node *shared = nn_tanh(tape, a);
    return nn_add_scaled(tape, nn_multiply(tape, shared, shared), -3, nn_add(tape, shared, b));
}

static Node *scaled_dropout(Tape *tape, Node *x) {
    Random random = random_seeded(4, 0);
    return nn_scale(tape, nn_dropout(tape, x, 0.3F, &random), -2);
}

static Node *against_classes(Tape *tape, Node *x) {
    return nn_cross_entropy(tape, x, (const int[ROWS]){3, 0, 1, 1, 2});
}

static Node *against_weights(Tape *tape, Node *x) {
    float targets[ROWS * COLS] = {0.2F, 0.8F, 0, 0, 0, 0, 2, 1, 0.1F};
    return nn_soft_cross_entropy(tape, x, (Matrix){ROWS, COLS, targets});
}

TEST(every_gradient_matches_finite_differences) {
    const Case cases[] = {
        {.op = linear_from_rows},
        {.op = nn_dots},
        {.op = nn_add},
        {.op = nn_multiply},
        {.op = nn_concat},
        {.op = nn_squared_error},
        {.op = used_twice},
        {.unary = nn_relu},
        {.unary = nn_tanh},
        {.unary = nn_sigmoid},
        {.unary = scaled_dropout},
        {.unary = nn_normalise_rows},
        {.unary = against_classes},
        {.unary = against_weights},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        check_case(cases[i]);
}

TEST(values_match_those_worked_out_on_paper) {
    g_autoptr(Tape) tape = tape_new(NULL);
    Node *x = tape_constant(tape, (Matrix){1, 2, (float[]){3, -4}});
    Node *weight = tape_constant(tape, (Matrix){2, 2, (float[]){1, 2, 3, 4}});
    assert_near(nn_linear(tape, x, weight, x)->value.data[1], 6 - 16 - 4, 0);
    assert_near(nn_dots(tape, x, weight)->value.data[1], 9 - 16, 0);
    assert_near(nn_relu(tape, x)->value.data[1], 0, 0);
    assert_near(nn_tanh(tape, x)->value.data[1], tanh(-4), 1e-6);
    assert_near(nn_sigmoid(tape, x)->value.data[0], 0.952574, 1e-6);
    assert_near(nn_normalise_rows(tape, x)->value.data[1], -0.8, 1e-6);
    assert_near(nn_concat(tape, x, nn_scale(tape, x, 2))->value.data[2], 6, 0);
    assert_near(nn_squared_error(tape, x, nn_rows(tape, weight, 1, 1))->value.data[0], 32, 0);
    assert_near(nn_cross_entropy(tape, x, (int[]){1})->value.data[0], log1p(exp(7)), 1e-5);
}

TEST(dropout_drops_its_share_and_keeps_the_mean) {
    enum { COUNT = 20000 };
    g_autoptr(Tape) tape = tape_new(NULL);
    Node *x = tape_input(tape, 1, COUNT);
    for (int i = 0; i < COUNT; i++)
        x->value.data[i] = 1;
    Random random = random_seeded(5, 0);
    const float *y = nn_dropout(tape, x, 0.25F, &random)->value.data;
    double zeros = 0, sum = 0;
    for (int i = 0; i < COUNT; i++) {
        zeros += y[i] == 0;
        sum += y[i];
    }
    assert_near(zeros / COUNT, 0.25, 0.01);
    assert_near(sum / COUNT, 1, 0.02);
    assert_ptr_equal(nn_dropout(tape, x, 0.25F, NULL), x);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_gradient_matches_finite_differences),
        cmocka_unit_test(values_match_those_worked_out_on_paper),
        cmocka_unit_test(dropout_drops_its_share_and_keeps_the_mean),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
