#include "plan/default/hints.h"

#include "math/linear.h"
#include "math/ridge.h"

#include <math.h>

/* For each unit of a row's mean squared length. */
static const float PENALTY = 8;
/* Nats for a step that is sure to be near where it usually is not. */
static const float STRENGTH = 4;

static void mark_neighbours(const Demonstrations *shown, int index, Side side, float *marks) {
    const Action *action = &shown->actions[index];
    for (int lag = 1; lag <= HINT_REACH; lag++) {
        if (side == OPENING && lag < action->remaining)
            marks[action[lag].step] = 1;
        if (side == CLOSING && lag <= index && lag < action[-lag].remaining)
            marks[action[-lag].step] = 1;
    }
}

/* Takes the mean of a role's rows out of them, and leaves it in `mean`, which starts as zeros. */
static void centre_role(const Families *families, const Role *role, Matrix rows, float *mean) {
    for (int i = role->first_action; i >= 0; i = families->next_action[i])
        vector_add_scaled(mean, 1 / (float)role->count, matrix_row(rows, i), rows.cols);
    for (int i = role->first_action; i >= 0; i = families->next_action[i])
        vector_add_scaled(matrix_row(rows, i), -1, mean, rows.cols);
}

/* Ridge regression from how an observation differs from its role's usual one to how its neighbours
 * do. A further row for each role asks that the usual observation hint at nothing. */
bool hints_fit(Matrix *weights, const Families *families, Side side, GError **error) {
    const Demonstrations *shown = families->shown;
    g_auto(Matrix) rows = {0}, targets = {0}, usual = {0};
    if (!matrix_alloc(&rows, shown->count + families->role_count, shown->width, error) ||
        !matrix_alloc(&targets, rows.rows, shown->steps, error))
        return false;
    for (int i = 0; i < shown->count; i++) {
        observation_mean(demonstrations_observation(shown, 2 * i + (int)side), matrix_row(rows, i));
        mark_neighbours(shown, i, side, matrix_row(targets, i));
    }
    float penalty = PENALTY * matrix_mean_square_length(matrix_rows(rows, 0, shown->count));
    for (int r = 0; r < families->role_count; r++) {
        const Role *role = &families->roles[r];
        Matrix mean = matrix_rows(rows, shown->count + r, 1);
        if (!matrix_alloc(&usual, 1, shown->steps, error))
            return false;
        centre_role(families, role, rows, mean.data);
        centre_role(families, role, targets, usual.data);
        for (int j = 0; j < mean.cols; j++)
            mean.data[j] *= sqrtf((float)role->count);
    }
    return ridge_fit(rows, targets, penalty, weights, error);
}

void hints_apply(Matrix weights, Observation observation, float *factors) {
    g_autofree float *mean = g_new(float, weights.cols);
    observation_mean(observation, mean);
    for (int step = 0; step < weights.rows; step++) {
        float hint = vector_dot(matrix_row(weights, step), mean, weights.cols);
        factors[step] = expf(STRENGTH * fmaxf(-1, fminf(hint, 1)));
    }
}
