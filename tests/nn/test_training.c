#include "nn/adam.h"
#include "nn/layers.h"
#include "support/support.h"

static float XOR_INPUTS[] = {0, 0, 0, 1, 1, 0, 1, 1};
static const int XOR_CLASSES[] = {0, 1, 1, 0};

static Node *xor_loss(Tape *tape, const Mlp *mlp) {
    tape_reset(tape);
    Node *x = tape_constant(tape, (Matrix){4, 2, XOR_INPUTS});
    return nn_cross_entropy(tape, mlp_apply(tape, mlp, x, NULL), XOR_CLASSES);
}

static Parameters *network_new(Mlp *mlp, int hidden) {
    Parameters *parameters = parameters_new();
    *mlp = mlp_declare(parameters, "net", 2, (const int[]){2, hidden, 2});
    Random random = random_seeded(1, 0);
    assert_ok(parameters_initialise(parameters, &random, &error));
    return parameters;
}

TEST(a_network_learns_xor_and_is_the_same_when_loaded) {
    Mlp mlp, copy;
    g_autoptr(Parameters) parameters = network_new(&mlp, 16), loaded = network_new(&copy, 16);
    g_autoptr(Tape) tape = tape_new(parameters);
    g_autoptr(Adam) adam = adam_new(parameters, 0.03F, NULL);
    for (int step = 0; step < 200; step++) {
        assert_ok(tape_backward(tape, xor_loss(tape, &mlp), &error));
        adam_step(adam, tape_gradient(tape));
    }
    float loss = xor_loss(tape, &mlp)->value.data[0];
    assert_near(loss, 0, 0.01);

    g_autoptr(Tensors) tensors = tensors_new();
    assert_ok(parameters_save(parameters, tensors, &error));
    assert_ok(parameters_load(loaded, tensors, &error));
    assert_near(xor_loss(tape, &copy)->value.data[0], loss, 0);

    g_autoptr(Parameters) wider = network_new(&copy, 17);
    assert_fails(parameters_load(wider, tensors, &error), "net.0.weight");
}

TEST(adam_takes_the_steps_of_its_formula) {
    g_autoptr(Parameters) parameters = parameters_new();
    parameters_declare(parameters, "net", "x", 1, 1, 0);
    assert_ok(parameters_initialise(parameters, &(Random){0}, &error));
    g_autoptr(Adam) adam = adam_new(parameters, 0.1F, NULL);
    adam->weight_decay = 10;
    float gradient = 4;
    adam_step(adam, &gradient);
    assert_near(parameters->values[0], -0.1, 1e-5);
    assert_near(gradient, 0, 0);
    /* Only the decay is left: mean 0.26 / 0.19, square 0.016984 / 0.001999. */
    adam_step(adam, &gradient);
    assert_near(parameters->values[0], -0.1469468, 1e-5);
}

TEST(parameters_of_another_set_are_constants) {
    Mlp trained, frozen;
    g_autoptr(Parameters) ours = network_new(&trained, 4), theirs = network_new(&frozen, 4);
    g_autoptr(Tape) tape = tape_new(ours);
    assert_ptr_equal(frozen.linear[0].weight.set, theirs);
    assert_null(xor_loss(tape, &frozen)->grad.data);
    assert_non_null(xor_loss(tape, &trained)->grad.data);
}

TEST(a_reset_tape_reuses_its_memory) {
    g_autoptr(Tape) tape = tape_new(NULL);
    const float *small = tape_matrix(tape, 3, 3).data, *large = tape_matrix(tape, 999, 999).data;
    tape_reset(tape);
    assert_ptr_equal(tape_matrix(tape, 3, 3).data, small);
    assert_ptr_equal(tape_matrix(tape, 999, 999).data, large);
}

TEST(running_out_of_memory_is_an_error_at_the_end) {
    Mlp mlp;
    g_autoptr(Parameters) parameters = network_new(&mlp, 4);
    g_autoptr(Tape) tape = tape_new(parameters);
    assert_null(tape_input(tape, G_MAXINT, G_MAXINT));
    assert_fails(tape_backward(tape, xor_loss(tape, &mlp), &error), "not enough memory");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_network_learns_xor_and_is_the_same_when_loaded),
        cmocka_unit_test(adam_takes_the_steps_of_its_formula),
        cmocka_unit_test(parameters_of_another_set_are_constants),
        cmocka_unit_test(a_reset_tape_reuses_its_memory),
        cmocka_unit_test(running_out_of_memory_is_an_error_at_the_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
