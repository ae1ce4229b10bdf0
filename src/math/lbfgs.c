#include "math/lbfgs.h"

#include "math/linear.h"

#include <math.h>
#include <string.h>

enum { MEMORY = 8, MOST_HALVINGS = 25 };
/* A step must gain this share of what the slope promises (Armijo). */
static const double SUFFICIENT_GAIN = 1e-4;
static const double LEAST_GAIN = 1e-6;

/* The latest moves of the point and changes of the gradient, each in a ring of MEMORY rows. */
typedef struct {
    Matrix moves, changes;
    float curvature[MEMORY]; /* move . change */
    int count;
} History;

/* The two-loop recursion: direction = -(inverse Hessian) gradient. */
static void find_direction(const History *history, const float *gradient, float *direction) {
    int size = history->moves.cols, oldest = MAX(0, history->count - MEMORY);
    float shares[MEMORY];
    for (int j = 0; j < size; j++)
        direction[j] = -gradient[j];
    for (int i = history->count - 1; i >= oldest; i--) {
        int k = i % MEMORY;
        shares[k] =
            vector_dot(matrix_row(history->moves, k), direction, size) / history->curvature[k];
        vector_add_scaled(direction, -shares[k], matrix_row(history->changes, k), size);
    }
    float scale = 1 / fmaxf(1, sqrtf(vector_dot(gradient, gradient, size)));
    if (history->count > 0) {
        int k = (history->count - 1) % MEMORY;
        const float *change = matrix_row(history->changes, k);
        scale = history->curvature[k] / vector_dot(change, change, size);
    }
    for (int j = 0; j < size; j++)
        direction[j] *= scale;
    for (int i = oldest; i < history->count; i++) {
        int k = i % MEMORY;
        float back =
            vector_dot(matrix_row(history->changes, k), direction, size) / history->curvature[k];
        vector_add_scaled(direction, shares[k] - back, matrix_row(history->moves, k), size);
    }
}

/* Where the function does not curve upwards, what was learned of it is forgotten. */
static void remember(History *history, const float *point, const float *gradient, const float *next,
                     const float *next_gradient) {
    int size = history->moves.cols, k = history->count % MEMORY;
    float *move = matrix_row(history->moves, k), *change = matrix_row(history->changes, k);
    for (int j = 0; j < size; j++) {
        move[j] = next[j] - point[j];
        change[j] = next_gradient[j] - gradient[j];
    }
    history->curvature[k] = vector_dot(move, change, size);
    bool usable = history->curvature[k] > 0 && vector_dot(change, change, size) > 0;
    history->count = usable ? history->count + 1 : 0;
}

/* Halves the step until it gains enough. Returns the value at `next`, or NAN when none does. */
static double search_line(Objective objective, const float *point, double value,
                          const float *direction, double slope, float *next, float *next_gradient) {
    for (int halvings = 0; halvings < MOST_HALVINGS && slope < 0; halvings++) {
        float step = ldexpf(1, -halvings);
        memcpy(next, point, objective.size * sizeof(float));
        vector_add_scaled(next, step, direction, objective.size);
        double reached = objective.evaluate(objective.data, next, next_gradient);
        if (reached <= value + SUFFICIENT_GAIN * step * slope)
            return reached;
    }
    return NAN;
}

static void record(Objective objective, double value) {
    if (objective.trace)
        g_array_append_val(objective.trace, value);
}

bool lbfgs_minimise(Objective objective, float *point, int most_iterations, Job *job,
                    GError **error) {
    g_auto(Matrix) work = {0};
    if (!matrix_alloc(&work, 4 + 2 * MEMORY, objective.size, error))
        return false;
    float *gradient = matrix_row(work, 0), *direction = matrix_row(work, 1);
    float *next = matrix_row(work, 2), *next_gradient = matrix_row(work, 3);
    History history = {matrix_rows(work, 4, MEMORY), matrix_rows(work, 4 + MEMORY, MEMORY)};
    double value = objective.evaluate(objective.data, point, gradient), gain = INFINITY;
    record(objective, value);
    for (int i = 0; i < most_iterations && gain > LEAST_GAIN; i++) {
        if (!job_progress(job, NULL, 0, 0, error))
            return false;
        find_direction(&history, gradient, direction);
        double slope = vector_dot(gradient, direction, objective.size);
        double reached =
            search_line(objective, point, value, direction, slope, next, next_gradient);
        if (isnan(reached))
            break;
        remember(&history, point, gradient, next, next_gradient);
        memcpy(point, next, objective.size * sizeof(float));
        memcpy(gradient, next_gradient, objective.size * sizeof(float));
        gain = value - reached;
        value = reached;
        record(objective, value);
    }
    return true;
}
