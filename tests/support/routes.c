#include "support/routes.h"

/* A column for each step, then one for each task. */
enum { STEPS = FIRST_OWN_STEP + 2 * ROUTES_TASKS, WIDTH = STEPS + ROUTES_TASKS };
static const float SIGNAL = 3, NOISE = 0.3F;

static Observation observation_of(Kitchen *kitchen, int state, Random *random) {
    const Action *action = &kitchen->shown.actions[state / SIDES];
    float *row = matrix_row(kitchen->shown.states, state);
    for (int c = 0; c < WIDTH; c++)
        row[c] = NOISE * (float)random_normal(random) +
                 (c == action->step || c == STEPS + action->task ? SIGNAL : 0);
    return (Observation){matrix_rows(kitchen->shown.states, state, 1)};
}

static void record(Kitchen *kitchen, int recording, Random *random) {
    int task = recording % ROUTES_TASKS, tenth = recording / ROUTES_TASKS;
    int first = tenth < 4 ? ROUTE_X : ROUTE_P, own = FIRST_OWN_STEP + 2 * task;
    int second = tenth < 4 ? ROUTE_Y : ROUTE_Q + (tenth - 4) / 2;
    const int steps[] = {FETCH, first, second, MIX, REST, own, own + 1, SERVE};
    for (int t = 0; t < ROUTES_LENGTH; t++) {
        int index = recording * ROUTES_LENGTH + t;
        Action *action = &kitchen->shown.actions[index];
        *action = (Action){steps[t], recording, task, ROUTES_LENGTH - t, t, t + 1};
        action->opening = observation_of(kitchen, SIDES * index, random);
        action->closing = observation_of(kitchen, SIDES * index + 1, random);
    }
}

Kitchen *routes_new(uint64_t seed) {
    Kitchen *kitchen = g_new0(Kitchen, 1);
    int count = ROUTES_RECORDINGS * ROUTES_LENGTH;
    kitchen->shown = (Demonstrations){
        count, g_new(Action, count), STEPS, ROUTES_RECORDINGS, ROUTES_TASKS, WIDTH};
    assert_ok(matrix_alloc(&kitchen->shown.states, SIDES * count, WIDTH, &error));
    Random random = random_seeded(seed, 0);
    for (int i = 0; i < ROUTES_RECORDINGS; i++)
        record(kitchen, i, &random);
    kitchen->problem =
        (PlannerProblem){&kitchen->shown, ROUTES_HORIZON, ROUTES_HORIZON, .job = &kitchen->job};
    return kitchen;
}
