/* The baseline `nearest`: do what was done in the nearest window. */
#include "plan/nearest.h"

#include "plan/planner.h"

enum { VOTERS = 7 };

typedef struct {
    Window window;
    float distance;
} Match;

static int compare_matches(const void *left, const void *right) {
    const Match *a = left, *b = right;
    return (a->distance > b->distance) - (a->distance < b->distance);
}

/* An array of Match, the nearest first. */
static GArray *matches_new(const Demonstrations *shown, Observation start, Observation goal,
                           int horizon, GError **error) {
    g_auto(Matrix) means = {0}, distances = {0};
    if (!matrix_alloc(&means, 2, shown->width, error) ||
        !matrix_alloc(&distances, 2 * shown->count, 1, error))
        return NULL;
    observation_mean(start, matrix_row(means, 0));
    observation_mean(goal, matrix_row(means, 1));
    for (int state = 0; state < distances.rows; state++)
        distances.data[state] =
            observation_distance((Observation){matrix_rows(means, state % 2, 1)},
                                 demonstrations_observation(shown, state));
    g_autoptr(GArray) windows =
        windows_new(shown, horizon ? horizon : 1, horizon ? horizon : LIMIT_HORIZON);
    GArray *matches = g_array_sized_new(false, false, sizeof(Match), windows->len);
    for (guint i = 0; i < windows->len; i++) {
        Window window = g_array_index(windows, Window, i);
        Match match = {window, distances.data[window_state(window, 0)] +
                                   distances.data[window_state(window, window.horizon)]};
        g_array_append_val(matches, match);
    }
    g_array_sort(matches, compare_matches);
    return matches;
}

/* The nearest recordings each vote for the horizon of their best window. */
static int elected_horizon(const Demonstrations *shown, const GArray *matches) {
    int votes[LIMIT_HORIZON + 1] = {0}, voters = 0, elected = 0;
    g_autofree bool *voted = g_new0(bool, shown->recordings);
    for (guint i = 0; i < matches->len && voters < VOTERS; i++) {
        Window window = g_array_index(matches, Match, i).window;
        bool *done = &voted[shown->actions[window.first].recording];
        if (*done)
            continue;
        *done = true;
        voters++;
        if (++votes[window.horizon] > votes[elected])
            elected = window.horizon;
    }
    return elected;
}

bool nearest_window(const Demonstrations *shown, Observation start, Observation goal, int horizon,
                    Window *window, GError **error) {
    g_autoptr(GArray) matches = matches_new(shown, start, goal, horizon, error);
    if (!matches)
        return false;
    const Match *match = (const Match *)matches->data;
    for (int elected = elected_horizon(shown, matches); match->window.horizon != elected;)
        match++;
    *window = match->window;
    return true;
}

static void *load(const PlannerModel *model, GError **error G_GNUC_UNUSED) {
    return (void *)model->shown;
}

/* It has no probabilities, so each window gets half the weight of the one before. The nearest
 * then outweighs all the others together. */
static bool plan(const void *planner, const PlanQuery *query, GArray *plans, GError **error) {
    g_autoptr(GArray) matches =
        matches_new(planner, query->start, query->goal, query->horizon, error);
    if (!matches)
        return false;
    for (int i = 0; i < (int)matches->len && (int)plans->len < query->top; i++) {
        Plan found =
            plan_of_window(planner, g_array_index(matches, Match, i).window, ldexp(0.5, -i));
        plans_add(plans, &found);
    }
    return true;
}

/* The shortest path through the observations. */
static bool score_transitions(const void *planner G_GNUC_UNUSED, const Observation *observations,
                              int count, Matrix scores, GError **error G_GNUC_UNUSED) {
    for (int i = 0; i < count; i++)
        for (int j = 0; j < count; j++)
            matrix_row(scores, i)[j] =
                -sqrtf(observation_distance(observations[i], observations[j]));
    return true;
}

const Planner nearest_planner = {
    .name = "nearest",
    .is_baseline = true,
    .chooses_horizon = true,
    .load = load,
    .plan = plan,
    .score_transitions = score_transitions,
};
