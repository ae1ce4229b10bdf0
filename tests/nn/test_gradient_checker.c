/* The checker that the other tests rely on must refuse a gradient that is slightly wrong. */
#include "nn/layers.h"
#include "support/gradients.h"

#include <string.h>

enum { ROWS = 12, WIDTH = 5, ALL_COLUMNS = -1 };

typedef struct {
    float factor;
    int column;
} Fault;

static void faulty_backward(const Node *y) {
    const Fault *fault = y->saved;
    for (int i = 0; i < (int)matrix_size(y->grad); i++) {
        bool hit = fault->column == ALL_COLUMNS || i % y->grad.cols == fault->column;
        y->in[0]->grad.data[i] += y->grad.data[i] * (hit ? fault->factor : 1);
    }
}

/* x itself, with a gradient that is off by the factor. */
static Node *faulty(Tape *tape, Node *x, Fault fault) {
    Node *y = tape_record(tape, x->value.rows, x->value.cols, faulty_backward, sizeof fault, x,
                          NULL, NULL);
    require(y);
    memcpy(y->value.data, x->value.data, matrix_size(x->value) * sizeof(float));
    *(Fault *)y->saved = fault;
    return y;
}

typedef struct {
    Linear first, second;
    Matrix rows;
    Fault fault;
} Subject;

/* The fault lies between the layers, so only the first one's gradient is wrong. A single unit
 * could lie wholly at a kink, so that case has none. */
static Node *record(Tape *tape, void *data) {
    const Subject *subject = data;
    Node *hidden = linear_apply(tape, subject->first, tape_constant(tape, subject->rows));
    hidden = subject->fault.column == ALL_COLUMNS ? nn_relu(tape, hidden) : nn_tanh(tape, hidden);
    return nn_tanh(tape, linear_apply(tape, subject->second, faulty(tape, hidden, subject->fault)));
}

static const char *fault_found(int seed, Fault fault) {
    g_autoptr(Parameters) parameters = parameters_new();
    Random random = random_seeded(seed, 0);
    g_auto(Matrix) rows = random_matrix(&random, ROWS, WIDTH);
    Subject subject = {linear_declare(parameters, "first", WIDTH, WIDTH), .rows = rows, fault};
    subject.second = linear_declare(parameters, "second", WIDTH, WIDTH);
    assert_ok(parameters_initialise(parameters, &random, &error));
    return gradient_fault(parameters, record, &subject);
}

TEST(it_passes_a_right_gradient_and_refuses_one_that_is_half_a_per_cent_off) {
    for (int seed = 0; seed < 10; seed++) {
        assert_null(fault_found(seed, (Fault){1, ALL_COLUMNS}));
        assert_non_null(fault_found(seed, (Fault){1.005F, ALL_COLUMNS}));
        assert_non_null(fault_found(seed, (Fault){0.995F, ALL_COLUMNS}));
        assert_non_null(fault_found(seed, (Fault){1.01F, 2}));
    }
}

static Node *record_relu(Tape *tape, void *x) {
    return nn_relu(tape, tape_parameter(tape, *(const Parameter *)x));
}

TEST(it_does_not_pass_what_it_could_not_check) {
    g_autoptr(Parameters) parameters = parameters_new();
    Parameter x = parameters_declare(parameters, "test", "x", ROWS, WIDTH, 0);
    Random random = random_seeded(0, 0);
    assert_ok(parameters_initialise(parameters, &random, &error));
    assert_contains(gradient_fault(parameters, record_relu, &x), "at a kink");
    for (size_t i = 0; i < parameters->size; i++)
        parameters->values[i] = -1;
    assert_contains(gradient_fault(parameters, record_relu, &x), "too small");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_passes_a_right_gradient_and_refuses_one_that_is_half_a_per_cent_off),
        cmocka_unit_test(it_does_not_pass_what_it_could_not_check),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
