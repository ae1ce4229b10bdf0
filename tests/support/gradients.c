#include "support/gradients.h"

#include <math.h>

enum { MOST_CHECKED = 200 };
/* A long step may cross a kink and a short one drowns in rounding, so any of them may agree. */
static const float STEPS[] = {1e-2F, 5e-3F, 2e-3F, 1e-3F, 4e-4F};
static const double OWN_TOLERANCE = 0.005, LARGEST_TOLERANCE = 0.002;

static Node *record_projection(Tape *tape, Recorder record, void *data, double *value) {
    tape_reset(tape);
    Matrix slope = {0};
    Node *result = record(tape, data), *loss = nn_loss(tape, result, &slope);
    require(loss);
    Random random = random_seeded(1, 0);
    *value = 0;
    for (size_t i = 0; i < matrix_size(slope); i++) {
        slope.data[i] = (float)random_normal(&random);
        *value += (double)slope.data[i] * result->value.data[i];
    }
    return loss;
}

static double central_difference(Tape *tape, Recorder record, void *data, float *x, float step) {
    float held = *x;
    double above = 0, below = 0;
    *x = held + step;
    record_projection(tape, record, data, &above);
    *x = held - step;
    record_projection(tape, record, data, &below);
    *x = held;
    return (above - below) / (2 * step);
}

void check_gradient(Parameters *parameters, Recorder record, void *data, const char *file,
                    int line) {
    g_autoptr(Tape) tape = tape_new(parameters);
    double value = 0, largest = 0;
    assert_ok(tape_backward(tape, record_projection(tape, record, data, &value), &error));
    const float *gradient = tape_gradient(tape);
    for (size_t i = 0; i < parameters->size; i++)
        largest = fmax(largest, fabsf(gradient[i]));
    if (largest == 0)
        stop_test(file, line, "the gradient is zero");

    Random random = random_seeded(2, 0);
    int size = (int)parameters->size;
    for (int n = 0; n < MIN(size, MOST_CHECKED); n++) {
        int i = size > MOST_CHECKED ? random_below(&random, size) : n;
        double allowed = OWN_TOLERANCE * fabsf(gradient[i]) + LARGEST_TOLERANCE * largest;
        double found = NAN;
        bool agrees = false;
        for (size_t s = 0; s < G_N_ELEMENTS(STEPS) && !agrees; s++) {
            found = central_difference(tape, record, data, &parameters->values[i], STEPS[s]);
            agrees = fabs(found - gradient[i]) <= allowed;
        }
        if (!agrees)
            stop_test(file, line, "gradient %d is %g, but differences give %g", i, gradient[i],
                      found);
    }
}
