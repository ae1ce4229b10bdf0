#include "demo/script.h"

#include <glib.h>
#include <math.h>

static const struct {
    const char *name;
    double seconds, spread; /* it takes up to that share more or less */
} STEPS[DEMO_STEPS] = {
    [DEMO_CHASSIS] = {"place-chassis", 2.6, 0.12}, [DEMO_WHEELS] = {"fit-wheels", 3.6, 0.15},
    [DEMO_CAB] = {"fit-cab", 2.8, 0.12},           [DEMO_SCREWS] = {"tighten-screws", 4.2, 0.3},
    [DEMO_SET_SCREW] = {"set-screw", 1.8, 0.2},    [DEMO_DRIVE_SCREW] = {"drive-screw", 2.2, 0.25},
    [DEMO_PAINT] = {"paint-stripe", 3.0, 0.12},    [DEMO_PACK] = {"pack", 3.0, 0.12},
};

static const double PACE_SPREAD = 0.2;
static const double PAUSE_CHANCE = 0.2, PAUSE_SECONDS = 1.3;
static const double REST_SECONDS = 0.5; /* before the first step and after the last */

const char *demo_step_name(DemoStep step) {
    return STEPS[step].name;
}

static double about(double value, double spread, Random *random) {
    return value * (1 + spread * (2 * random_uniform(random) - 1));
}

/* Times fall on tenths of a second, so that the labels are easy to read. */
static double tidy(double time) {
    return round(time * 10) / 10;
}

static void add_action(Script *script, DemoStep step, double pace, Random *random) {
    double start = script->length;
    if (script->count > 0 && random_uniform(random) < PAUSE_CHANCE)
        start = tidy(start + about(PAUSE_SECONDS, 0.3, random));
    script->length = tidy(start + about(STEPS[step].seconds * pace, STEPS[step].spread, random));
    script->actions[script->count++] = (Action){step, start, script->length};
}

/* With a count of 0, they are one step. */
static void add_screws(Script *script, int count, double pace, Random *random) {
    if (count == 0)
        add_action(script, DEMO_SCREWS, pace, random);
    for (int screw = 0; screw < count; screw++) {
        add_action(script, DEMO_SET_SCREW, pace, random);
        add_action(script, DEMO_DRIVE_SCREW, pace, random);
    }
}

Script demo_script(int take, DemoFault fault, bool loop, Random *random) {
    int screws = !loop ? 0
                 : fault == FAULT_MISCOUNTED
                     ? FEWEST_SCREWS - 1
                     : FEWEST_SCREWS + (take + 1) % (MOST_SCREWS - FEWEST_SCREWS + 1);
    Script script = {.length = REST_SECONDS};
    double pace = about(1, PACE_SPREAD, random);
    bool cab_first = take % 5 == 1 || take % 5 == 4, painted = take % 3 != 2;
    add_action(&script, DEMO_CHASSIS, pace, random);
    if (fault == FAULT_MISPLACED)
        add_screws(&script, screws, pace, random);
    add_action(&script, cab_first ? DEMO_CAB : DEMO_WHEELS, pace, random);
    add_action(&script, cab_first ? DEMO_WHEELS : DEMO_CAB, pace, random);
    if (fault == FAULT_NONE || fault == FAULT_MISCOUNTED)
        add_screws(&script, screws, pace, random);
    if (painted)
        add_action(&script, DEMO_PAINT, pace, random);
    add_action(&script, DEMO_PACK, pace, random);
    script.length += REST_SECONDS;
    return script;
}

float action_progress(Action action, double time) {
    return (float)CLAMP((time - action.start) / (action.end - action.start), 0, 1);
}
