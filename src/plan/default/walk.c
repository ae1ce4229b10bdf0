/* The default planner's scores for walk-through. */
#include "math/linear.h"
#include "math/ridge.h"
#include "plan/default/model.h"

static const char METRIC[] = "default.walk.metric", PROGRESS[] = "default.walk.progress";

/* The terms' weights, from a conditional logit over the orders of held-out windows. */
static const float FOLLOWS_WEIGHT = 1.5F, GOAL_WEIGHT = 1.4F, NEARNESS_WEIGHT = 2.8F;
static const float PRECEDES_WEIGHT = 0.6F, PROGRESS_WEIGHT = 0.17F;
/* Both are shares of the mean variance of the changes between observations. */
static const float METRIC_PENALTY = 0.2F, PROGRESS_PENALTY = 0.15F;
/* A user may give several observations of one step, which no window has. */
static const float SAME_STEP = 0.05F;
/* Or none of some steps. This much goes from a step to each one that surely comes later. */
static const float SKIP = 0.02F;
/* Of the usual squared distance to the next observation; nearer than this is no nearer. */
static const float LEAST_DISTANCE = 1e-4F;
enum { PROGRESS_REACH = 3 }; /* actions */

/* A row for the change from each observation to each of the next `reach` in its recording, whose
 * observations are its actions' openings and the last one's closing. */
static bool gather_changes(const Demonstrations *shown, int reach, Matrix *changes,
                           GError **error) {
    g_autoptr(GArray) windows = windows_new(shown, 1, reach);
    g_autofree float *from = g_new(float, shown->width);
    if (!matrix_alloc(changes, (int)windows->len, shown->width, error))
        return false;
    for (int i = 0; i < changes->rows; i++) {
        Window window = g_array_index(windows, Window, i);
        int reached = window.horizon;
        window.horizon = shown->actions[window.first].remaining;
        observation_mean(window_observation(shown, window, 0), from);
        observation_mean(window_observation(shown, window, reached), matrix_row(*changes, i));
        vector_add_scaled(matrix_row(*changes, i), -1, from, shown->width);
    }
    return true;
}

static float penalty_for(Matrix changes, float share) {
    return share * matrix_mean_square_length(changes) * (float)changes.rows / (float)changes.cols;
}

bool walk_model_fit(const Demonstrations *shown, Tensors *tensors, GError **error) {
    g_auto(Matrix) next = {0}, later = {0}, ones = {0}, metric = {0}, progress = {0};
    if (!gather_changes(shown, 1, &next, error) ||
        !gather_changes(shown, PROGRESS_REACH, &later, error) ||
        !matrix_alloc(&ones, later.rows, 1, error))
        return false;
    for (int i = 0; i < ones.rows; i++)
        ones.data[i] = 1;
    if (!ridge_whitening(next, penalty_for(next, METRIC_PENALTY), &metric, error) ||
        !ridge_fit(later, ones, penalty_for(later, PROGRESS_PENALTY), &progress, error))
        return false;
    for (size_t i = 0; i < matrix_size(metric); i++) /* the usual change is then about 1 long */
        metric.data[i] *= sqrtf((float)next.rows / (float)next.cols);
    tensors_take(tensors, METRIC, &metric);
    tensors_take(tensors, PROGRESS, &progress);
    return true;
}

/* follows[a][b] is the chance of b after a, and precedes[a][b] that a is the earlier of the two. */
static bool count_orders(WalkModel *walk, const Demonstrations *shown, GError **error) {
    if (!demonstrations_successors(shown, &walk->follows, error) ||
        !demonstrations_pairs(shown, LIMIT_HORIZON, &walk->precedes, error))
        return false;
    for (int a = 0; a < shown->steps; a++) {
        matrix_row(walk->follows, a)[a] += SAME_STEP;
        for (int b = 0; b <= a; b++) {
            float *before = &matrix_row(walk->precedes, a)[b];
            float *after = &matrix_row(walk->precedes, b)[a];
            float share = (*before + 0.5F) / (*before + *after + 1);
            *before = share;
            *after = 1 - share;
        }
    }
    return true;
}

bool walk_model_load(WalkModel *walk, const Demonstrations *shown, const Tensors *tensors,
                     GError **error) {
    return tensors_need(tensors, METRIC, shown->width, shown->width, &walk->metric, error) &&
           tensors_need(tensors, PROGRESS, 1, shown->width, &walk->progress, error) &&
           count_orders(walk, shown, error);
}

void walk_model_clear(WalkModel *walk) {
    matrix_clear(&walk->follows);
    matrix_clear(&walk->precedes);
}

/* Allocates the probability of each step in each observation. The last is a goal, the rest starts.
 */
static bool step_chances(const DefaultModel *model, const Observation *observations, int count,
                         Matrix *chances, GError **error) {
    const Families *families = &model->families;
    g_autofree float *ratios = g_new(float, families->role_count);
    if (!matrix_alloc(chances, count, families->shown->steps, error))
        return false;
    for (int i = 0; i < count; i++) {
        recogniser_apply(&model->recogniser, i == count - 1 ? CLOSING : OPENING, observations[i],
                         ratios);
        for (int role = 0; role < families->role_count; role++)
            matrix_row(*chances, i)[families->roles[role].step] +=
                ratios[role] * role_share(families, role);
    }
    return true;
}

/* Allocates the observations' means along the axes. */
static bool project(Matrix axes, const Observation *observations, int count, Matrix *projected,
                    GError **error) {
    g_auto(Matrix) means = {0};
    if (!matrix_alloc(&means, count, axes.cols, error) ||
        !matrix_alloc(projected, count, axes.rows, error))
        return false;
    for (int i = 0; i < count; i++)
        observation_mean(observations[i], matrix_row(means, i));
    matrix_multiply(*projected, 1, means, AS_IS, axes, TRANSPOSED, 0);
    return true;
}

/* Allocates the chances over each step's share of the actions. */
static bool to_ratios(const Families *families, Matrix chances, Matrix *ratios, GError **error) {
    g_autofree float *shares = g_new0(float, chances.cols);
    for (int role = 0; role < families->role_count; role++)
        shares[families->roles[role].step] += role_share(families, role);
    if (!matrix_copy(ratios, chances, error))
        return false;
    for (size_t i = 0; i < matrix_size(chances); i++)
        ratios->data[i] /= fmaxf(shares[i % chances.cols], FLT_EPSILON);
    return true;
}

/* Each observation opens a step, apart from the goal, which closes the step before it. */
bool default_score_transitions(const void *planner, const Observation *observations, int count,
                               Matrix scores, GError **error) {
    const DefaultModel *model = planner;
    g_auto(Matrix) chances = {0}, ratios = {0}, next = {0}, later = {0}, places = {0};
    if (!step_chances(model, observations, count, &chances, error) ||
        !to_ratios(&model->families, chances, &ratios, error) ||
        !matrix_alloc(&next, count, chances.cols, error) ||
        !matrix_alloc(&later, count, chances.cols, error) ||
        !project(model->walk.metric, observations, count, &places, error))
        return false;
    matrix_multiply(next, 1, chances, AS_IS, model->walk.follows, AS_IS, 0);
    matrix_multiply(later, SKIP, chances, AS_IS, model->walk.precedes, AS_IS, 0);
    for (int i = 0; i < count; i++)
        for (int j = 0; j < count; j++) {
            bool goal = j == count - 1;
            float fit = vector_dot(matrix_row(goal ? chances : next, i), matrix_row(ratios, j),
                                   chances.cols);
            fit += vector_dot(matrix_row(later, i), matrix_row(ratios, j), chances.cols);
            float distance =
                vector_squared_distance(matrix_row(places, i), matrix_row(places, j), places.cols);
            matrix_row(scores, i)[j] = (goal ? GOAL_WEIGHT : FOLLOWS_WEIGHT) * logf(fit) -
                                       NEARNESS_WEIGHT * logf(distance + LEAST_DISTANCE);
        }
    return true;
}

bool default_score_precedence(const void *planner, const Observation *observations, int count,
                              Matrix scores, GError **error) {
    const DefaultModel *model = planner;
    g_auto(Matrix) chances = {0}, later = {0}, progress = {0};
    if (!step_chances(model, observations, count, &chances, error) ||
        !matrix_alloc(&later, count, chances.cols, error) ||
        !project(model->walk.progress, observations, count, &progress, error))
        return false;
    matrix_multiply(later, 1, chances, AS_IS, model->walk.precedes, AS_IS, 0);
    for (int i = 0; i < count; i++)
        for (int j = 0; j < count; j++) {
            float chance = vector_dot(matrix_row(later, i), matrix_row(chances, j), chances.cols);
            matrix_row(scores, i)[j] = PRECEDES_WEIGHT * logf(chance) +
                                       PROGRESS_WEIGHT * (progress.data[j] - progress.data[i]);
        }
    return true;
}
