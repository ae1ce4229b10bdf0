#include "support/gradients.h"

#include <float.h>
#include <math.h>

enum { MOST_CHECKED = 100 };
static const float STEP = 0.004F;
/* Of each slope, and of the one factor that would best fit them all. */
static const double TOLERANCE = 0.002, FACTOR_TOLERANCE = 0.0005;
/* The value's least rounding, in units of the last place of its terms. */
static const double ROUNDINGS = 4;
/* A check that rounding would blind to a factor this far from 1 proves nothing. */
static const double LEAST_RESOLUTION = 0.005;
static const double MOST_KINKED = 0.4;

typedef struct {
    Tape *tape;
    Recorder record;
    void *data;
    double value, size; /* the sum of the projection's terms, and the root of their squares' */
} Projection;

static Node *project(Projection *projection) {
    Tape *tape = projection->tape;
    tape_reset(tape);
    Matrix slope = {0};
    Node *result = projection->record(tape, projection->data),
         *loss = nn_loss(tape, result, &slope);
    require(loss);
    Random random = random_seeded(1, 0);
    projection->value = projection->size = 0;
    for (size_t i = 0; i < matrix_size(slope); i++) {
        slope.data[i] = (float)random_normal(&random);
        projection->value += (double)slope.data[i] * result->value.data[i];
        projection->size += pow((double)slope.data[i] * result->value.data[i], 2);
    }
    projection->size = sqrt(projection->size);
    return loss;
}

typedef struct {
    double slope;
    double roughness; /* how far the five values are from a parabola, as a slope */
} Difference;

static Difference difference_at(Projection projection, float *x, float step) {
    float held = *x;
    double f[5];
    for (int k = 0; k < 5; k++) {
        *x = held + (float)(k - 2) * step;
        Projection moved = projection;
        if (k != 2)
            project(&moved);
        f[k] = moved.value;
    }
    *x = held;
    double third = f[4] - 2 * f[3] + 2 * f[1] - f[0];
    double fourth = f[4] - 4 * f[3] + 6 * f[2] - 4 * f[1] + f[0];
    return (Difference){(8 * (f[3] - f[1]) - f[4] + f[0]) / (12 * step),
                        (fabs(third) + fabs(fourth)) / (4 * step)};
}

/* The rounding in a slope. Over a step this much shorter, all roughness is rounding. */
static double rounding_of(Projection projection, Parameters *parameters) {
    enum { PROBES = 6, SHORTER = 64 };
    double rounding = 0;
    for (size_t i = 0; i < PROBES; i++) {
        float *x = &parameters->values[i * parameters->size / PROBES];
        rounding += 4 * difference_at(projection, x, STEP / SHORTER).roughness / SHORTER / PROBES;
    }
    return fmax(rounding, ROUNDINGS * FLT_EPSILON * projection.size / STEP);
}

/* Every other one is drawn by the size of its slope, since small slopes drown in rounding. */
static int choose(const float *gradient, int size, int turn, Random *random) {
    if (size <= MOST_CHECKED)
        return turn;
    if (turn % 2)
        return random_below(random, size);
    double left = 0;
    for (int i = 0; i < size; i++)
        left += fabsf(gradient[i]);
    left *= random_uniform(random);
    int i = 0;
    while (i < size - 1 && (left -= fabsf(gradient[i])) > 0)
        i++;
    return i;
}

const char *gradient_fault(Parameters *parameters, Recorder record, void *data) {
    g_autoptr(Tape) tape = tape_new(parameters), plain = tape_new(NULL);
    Projection projection = {tape, record, data};
    assert_ok(tape_backward(tape, project(&projection), &error));
    projection.tape = plain;
    const float *gradient = tape_gradient(tape);
    double rounding = rounding_of(projection, parameters), excess = 0, square = 0;
    Random random = random_seeded(2, 0);
    int size = (int)parameters->size, checked = MIN(size, MOST_CHECKED), kinked = 0;
    for (int turn = 0; turn < checked; turn++) {
        int i = choose(gradient, size, turn, &random);
        Difference found = difference_at(projection, &parameters->values[i], STEP);
        double allowed = TOLERANCE * fabs(found.slope) + rounding;
        if (found.roughness > allowed / 2) { /* decided without a look at the gradient */
            kinked++;
            continue;
        }
        if (!(fabs(found.slope - gradient[i]) <= allowed))
            return text_of("gradient %d is %g, but differences give %g", i, gradient[i],
                           found.slope);
        excess += (gradient[i] - found.slope) * found.slope;
        square += found.slope * found.slope;
    }
    if (kinked > MOST_KINKED * checked)
        return text_of("%d of %d parameters lie at a kink", kinked, checked);
    double resolution = FACTOR_TOLERANCE + rounding / (4 * sqrt(square));
    if (!(resolution < LEAST_RESOLUTION))
        return "the gradient is too small to check";
    if (fabs(excess) > resolution * square)
        return text_of("the gradient is %g times the differences", 1 + excess / square);
    return NULL;
}

void check_gradient(Parameters *parameters, Recorder record, void *data, const char *file,
                    int line) {
    const char *fault = gradient_fault(parameters, record, data);
    if (fault)
        stop_test(file, line, "%s", fault);
}
