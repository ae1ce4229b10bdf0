#include "nn/choice.h"
#include "nn/convolution.h"
#include "support/gradients.h"

enum { IMAGES = 5, KERNEL = 4 };

typedef struct {
    int side, large, small;
} Shape;

static const Shape SHAPES[] = {{4, 1, 8}, {4, 5, 24}, {12, 3, 8}, {8, 8, 16}};

typedef struct {
    Parameters *parameters;
    Convolution layer;
    Parameter images;
    bool transposed;
} Case;

static Case case_new(Shape shape, bool transposed) {
    Case c = {parameters_new(), .transposed = transposed};
    c.layer = (transposed ? transposed_convolution_declare : convolution_declare)(
        c.parameters, "layer", shape.side, shape.large, shape.small);
    int pixels = shape.side * shape.side;
    c.images = parameters_declare(c.parameters, "test", "images", IMAGES,
                                  transposed ? pixels / 4 * shape.small : pixels * shape.large, 1);
    Random random = random_seeded(1, 0);
    assert_ok(parameters_initialise(c.parameters, &random, &error));
    Matrix bias = parameter_value(c.layer.bias);
    for (int j = 0; j < bias.cols; j++)
        bias.data[j] = (float)random_normal(&random);
    return c;
}

static Node *record_layer(Tape *tape, void *data) {
    const Case *c = data;
    Node *images = tape_parameter(tape, c->images);
    return (c->transposed ? transposed_convolution_apply : convolution_apply)(tape, &c->layer,
                                                                              images);
}

static Node *record_activated(Tape *tape, void *data) {
    return nn_leaky_relu(tape, record_layer(tape, data));
}

/* Each weight joins one value of the large image to one of the small. */
static void convolve_plainly(const Case *c, const float *in, float *out) {
    int side = c->layer.side, large = c->layer.large_channels, small = c->layer.small_channels;
    Matrix weight = parameter_value(c->layer.weight);
    for (int p = 0; p < side * side / 4; p++)
        for (int k = 0; k < weight.rows; k++) {
            int y = 2 * (p / (side / 2)) - 1 + k / large / KERNEL;
            int x = 2 * (p % (side / 2)) - 1 + k / large % KERNEL;
            for (int s = 0; s < small && MIN(x, y) >= 0 && MAX(x, y) < side; s++) {
                int in_large = (y * side + x) * large + k % large, in_small = p * small + s;
                out[c->transposed ? in_large : in_small] +=
                    matrix_row(weight, k)[s] * in[c->transposed ? in_small : in_large];
            }
        }
}

static void check_values(Case *c) {
    g_autoptr(Tape) tape = tape_new(NULL);
    Node *result = record_layer(tape, c);
    require(result);
    Matrix bias = parameter_value(c->layer.bias);
    for (int i = 0; i < IMAGES; i++) {
        g_autofree float *wanted = g_new0(float, result->value.cols);
        convolve_plainly(c, matrix_row(parameter_value(c->images), i), wanted);
        for (int j = 0; j < result->value.cols; j++)
            assert_near(matrix_row(result->value, i)[j], wanted[j] + bias.data[j % bias.cols],
                        1e-4);
    }
}

TEST(both_directions_match_the_plain_sums) {
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(SHAPES); i++) {
        Case c = case_new(SHAPES[i / 2], i % 2);
        check_values(&c);
        parameters_free(c.parameters);
    }
}

TEST(gradients_match_finite_differences) {
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(SHAPES); i++) {
        Case c = case_new(SHAPES[i / 2], i % 2);
        assert_gradient(c.parameters, i < 4 ? record_activated : record_layer, &c);
        parameters_free(c.parameters);
    }
}

TEST(a_leaky_layer_is_a_plain_one_and_then_the_activation) {
    for (int transposed = 0; transposed < 2; transposed++) {
        Case c = case_new(SHAPES[2], transposed);
        g_autoptr(Tape) apart = tape_new(c.parameters);
        g_autoptr(Tape) joined = tape_new(c.parameters);
        Node *wanted = record_activated(apart, &c);
        c.layer.leaky = true;
        Node *result = record_layer(joined, &c);
        require(wanted && result);
        assert_memory_equal(result->value.data, wanted->value.data,
                            matrix_size(wanted->value) * sizeof(float));
        assert_ok(tape_backward(apart, nn_entropy(apart, wanted), &error));
        assert_ok(tape_backward(joined, nn_entropy(joined, result), &error));
        assert_memory_equal(tape_gradient(joined), tape_gradient(apart),
                            c.parameters->size * sizeof(float));
        parameters_free(c.parameters);
    }
}

TEST(threads_change_no_bit_of_the_gradient) {
    for (int transposed = 0; transposed < 2; transposed++) {
        Case c = case_new(SHAPES[2], transposed);
        g_autoptr(Tape) alone = tape_new(c.parameters);
        g_autoptr(Tape) shared = tape_new(c.parameters);
        for (c.layer.threads = 1; c.layer.threads <= 3; c.layer.threads += 2) {
            Tape *tape = c.layer.threads == 1 ? alone : shared;
            assert_ok(tape_backward(tape, nn_entropy(tape, record_layer(tape, &c)), &error));
        }
        assert_memory_equal(tape_gradient(alone), tape_gradient(shared),
                            c.parameters->size * sizeof(float));
        parameters_free(c.parameters);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_directions_match_the_plain_sums),
        cmocka_unit_test(gradients_match_finite_differences),
        cmocka_unit_test(a_leaky_layer_is_a_plain_one_and_then_the_activation),
        cmocka_unit_test(threads_change_no_bit_of_the_gradient),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
