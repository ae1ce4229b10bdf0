/* The baseline `table`: logistic regression for each end, times how often each whole sequence of
 * steps was demonstrated. */
#include "math/linear.h"
#include "math/logistic.h"
#include "plan/planner.h"

static const char *const MODELS[SIDES] = {"table.opening", "table.closing"};
static const double PENALTY = 10;

typedef struct {
    const Demonstrations *shown;
    Matrix models[SIDES];
} Table;

static bool train(const PlannerProblem *problem, Tensors *tensors, json_t *curves G_GNUC_UNUSED,
                  GError **error) {
    const Demonstrations *shown = problem->shown;
    g_autofree int *labels = alloc_new(int, shown->count, error);
    g_auto(Matrix) rows = {0}, model = {0};
    if (!labels || !matrix_alloc(&rows, shown->count, shown->width, error))
        return false;
    for (int end = 0; shown->width && end < SIDES; end++) {
        for (int i = 0; i < shown->count; i++) {
            labels[i] = shown->actions[i].step;
            observation_mean(demonstrations_observation(shown, 2 * i + end), matrix_row(rows, i));
        }
        LogisticProblem fit = {rows, labels, NULL, shown->steps, PENALTY};
        if (!logistic_fit(fit, &model, problem->job, error))
            return false;
        tensors_take(tensors, MODELS[end], &model);
    }
    return true;
}

static void *load(const PlannerModel *model, GError **error) {
    Table table = {model->shown};
    for (int end = 0; table.shown->width && end < SIDES; end++)
        if (!tensors_need(model->tensors, MODELS[end], table.shown->steps, table.shown->width + 1,
                          &table.models[end], error))
            return NULL;
    return g_memdup2(&table, sizeof table);
}

/* The chance of each step at one end. A named step leaves the others a little, so that the table
 * still answers for two steps that it never saw at that distance. */
static void recognise(const Table *table, int end, Observation observation, int step,
                      float *chances) {
    static const float OTHER_STEP = 1e-12F;
    int steps = table->shown->steps;
    if (step != NO_STEP) {
        for (int k = 0; k < steps; k++)
            chances[k] = k == step ? 1 : OTHER_STEP;
        return;
    }
    g_autofree float *mean = g_new(float, table->shown->width);
    observation_mean(observation, mean);
    logistic_scores(table->models[end], mean, chances);
    vector_softmax(chances, steps);
}

static bool plan(const void *planner, const PlanQuery *query, GArray *plans,
                 GError **error G_GNUC_UNUSED) {
    const Table *table = planner;
    float first[LIMIT_STEPS], last[LIMIT_STEPS];
    recognise(table, OPENING, query->start, query->from_step, first);
    recognise(table, CLOSING, query->goal, query->to_step, last);
    g_autoptr(GArray) windows = windows_new(table->shown, query->horizon, query->horizon);
    g_autofree double *weights = g_new(double, windows->len);
    double best = 0, total = 0;
    for (guint i = 0; i < windows->len; i++) {
        Window window = g_array_index(windows, Window, i);
        weights[i] = fmax(DBL_MIN, (double)first[window_step(table->shown, window, 0)] *
                                       last[window_step(table->shown, window, window.horizon - 1)]);
        best = fmax(best, weights[i]);
        total += weights[i];
    }
    for (guint i = 0; i < windows->len; i++) {
        if (weights[i] * windows->len < best) /* all such together could not win */
            continue;
        Plan found =
            plan_of_window(table->shown, g_array_index(windows, Window, i), weights[i] / total);
        if (query->from_step != NO_STEP)
            found.steps[0] = query->from_step;
        if (query->to_step != NO_STEP)
            found.steps[found.horizon - 1] = query->to_step;
        plans_add(plans, &found);
    }
    return true;
}

/* Each observation opens a step, apart from the goal, which closes the step before it. */
static bool score_transitions(const void *planner, const Observation *observations, int count,
                              Matrix scores, GError **error) {
    const Table *table = planner;
    int steps = table->shown->steps, goal = count - 1;
    g_auto(Matrix) follows = {0}, chances = {0}, next = {0};
    if (!demonstrations_successors(table->shown, &follows, error) ||
        !matrix_alloc(&chances, count, steps, error) || !matrix_alloc(&next, count, steps, error))
        return false;
    for (int i = 0; i < count; i++)
        recognise(table, i == goal ? CLOSING : OPENING, observations[i], NO_STEP,
                  matrix_row(chances, i));
    matrix_multiply(next, 1, chances, AS_IS, follows, AS_IS, 0);
    for (int i = 0; i < count; i++)
        for (int j = 0; j < count; j++) {
            float chance = vector_dot(matrix_row(j == goal ? chances : next, i),
                                      matrix_row(chances, j), steps);
            matrix_row(scores, i)[j] = logf(chance + FLT_MIN);
        }
    return true;
}

const Planner table_planner = {
    .name = "table",
    .is_baseline = true,
    .takes_steps = true,
    .train = train,
    .load = load,
    .free = g_free,
    .plan = plan,
    .score_transitions = score_transitions,
};
