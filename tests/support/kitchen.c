#include "support/kitchen.h"

#include "media/picture.h"

enum { FETCHES = 2, STEPS = FETCHES + 2 * KITCHEN_DISHES + 1, SERVE = STEPS - 1 };
/* A column for each step, then one for each dish as it is served. */
enum { WIDTH = STEPS + KITCHEN_DISHES, OBSERVATION_ROWS = 2, SIDE = 16 };
static const float SIGNAL = 3, NOISE = 0.3F;

/* A noisy picture, with one bright cell of 4 x 4. */
static GBytes *picture_of(int cell, Random *random) {
    g_auto(Picture) picture = {0};
    assert_ok(picture_alloc(&picture, SIDE, SIDE, &error));
    for (int i = 0; i < SIDE * SIDE * 3; i++) {
        int x = i / 3 % SIDE, y = i / 3 / SIDE;
        picture.rgb[i] = (uint8_t)(random_below(random, 30) + (y / 4 * 4 + x / 4 == cell) * 200);
    }
    GBytes *jpeg = picture_to_jpeg(picture, NULL);
    require(jpeg);
    return jpeg;
}

/* Observation number `index`, in which one column stands out. */
static Observation observation_of(Kitchen *kitchen, int index, int column, Random *random) {
    Observation observation = {
        matrix_rows(kitchen->rows, index * OBSERVATION_ROWS, OBSERVATION_ROWS)};
    bool hidden = kitchen->shown.pictures && (column < FETCHES || column >= STEPS);
    for (int i = 0; i < OBSERVATION_ROWS * WIDTH; i++)
        observation.rows.data[i] =
            NOISE * (float)random_normal(random) + (i % WIDTH == column && !hidden ? SIGNAL : 0);
    if (kitchen->shown.pictures)
        observation.jpeg = picture_of(column, random);
    observation_mean(observation, matrix_row(kitchen->shown.states, index));
    return observation;
}

static void record(Kitchen *kitchen, int recording, Random *random) {
    int dish = recording % KITCHEN_DISHES;
    const int steps[] = {recording / KITCHEN_DISHES % FETCHES, FETCHES + 2 * dish,
                         FETCHES + 2 * dish + 1, SERVE};
    for (int t = 0; t < KITCHEN_HORIZON; t++) {
        int index = recording * KITCHEN_HORIZON + t, step = steps[t];
        Action *action = &kitchen->shown.actions[index];
        *action = (Action){.step = step,
                           .recording = recording,
                           .remaining = KITCHEN_HORIZON - t,
                           .start = t,
                           .end = t + 1};
        action->opening = observation_of(kitchen, 2 * index, step, random);
        action->closing =
            observation_of(kitchen, 2 * index + 1, step == SERVE ? STEPS + dish : step, random);
    }
}

Kitchen *kitchen_new(int recordings, uint64_t seed, bool pictures) {
    Kitchen *kitchen = g_new0(Kitchen, 1);
    int count = recordings * KITCHEN_HORIZON;
    kitchen->shown = (Demonstrations){.count = count,
                                      .actions = g_new(Action, count),
                                      .steps = STEPS,
                                      .recordings = recordings,
                                      .tasks = 1,
                                      .width = WIDTH,
                                      .pictures = pictures};
    assert_ok(matrix_alloc(&kitchen->rows, 2 * count * OBSERVATION_ROWS, WIDTH, &error));
    assert_ok(matrix_alloc(&kitchen->shown.states, 2 * count, WIDTH, &error));
    Random random = random_seeded(seed, 0);
    for (int i = 0; i < recordings; i++)
        record(kitchen, i, &random);
    kitchen->problem = (PlannerProblem){.shown = &kitchen->shown,
                                        .shortest = KITCHEN_HORIZON,
                                        .longest = KITCHEN_HORIZON,
                                        .job = &kitchen->job};
    return kitchen;
}

void kitchen_free(Kitchen *kitchen) {
    for (int i = 0; i < 2 * kitchen->shown.count; i++)
        g_bytes_unref(demonstrations_observation(&kitchen->shown, i).jpeg);
    g_free(kitchen->shown.actions);
    matrix_clear(&kitchen->shown.states);
    matrix_clear(&kitchen->rows);
    g_clear_pointer(&kitchen->settings, settings_free);
    g_free(kitchen);
}

void kitchen_set(Kitchen *kitchen, const Planner *planner, const char *text) {
    static const Setting seed[] = {{"seed", SETTING_INT, "0", "N", "", 0, 100}, {0}};
    g_clear_pointer(&kitchen->settings, settings_free);
    kitchen->problem.settings = kitchen->settings = settings_new();
    g_auto(GStrv) words = g_strsplit_set(text, " =", -1);
    for (char **word = words; word[0] && word[1]; word += 2)
        settings_put(kitchen->settings, word[0], word[1]);
    assert_ok(settings_declare(kitchen->settings, seed, &error) &&
              settings_declare(kitchen->settings, planner->settings, &error) &&
              settings_check_names(kitchen->settings, &error));
}

void skip_long_training(void) {
#ifdef __SANITIZE_ADDRESS__
    print_message("hundreds of updates take too long under the sanitizers\n");
    skip();
#endif
}
