/* What happens in one take of the demo: a toy truck is put together on a bench. */
#pragma once

#include "base/random.h"

#include <stdbool.h>

/* Wheels and cab may swap, and painting is optional. The task with a loop sets and drives each
 * screw, in place of tightening them all. */
typedef enum {
    DEMO_CHASSIS,
    DEMO_WHEELS,
    DEMO_CAB,
    DEMO_SCREWS,
    DEMO_SET_SCREW,
    DEMO_DRIVE_SCREW,
    DEMO_PAINT,
    DEMO_PACK,
    DEMO_STEPS
} DemoStep;

const char *demo_step_name(DemoStep step);

typedef enum {
    FAULT_NONE,
    FAULT_SKIPPED,   /* the screws are never tightened */
    FAULT_MISPLACED, /* they are tightened before the cab and the wheels are on */
    FAULT_MISCOUNTED /* the loop has too few */
} DemoFault;

enum { FEWEST_SCREWS = 3, MOST_SCREWS = 5 };

typedef struct {
    DemoStep step;
    double start, end;
} Action;

typedef struct {
    int count;
    Action actions[DEMO_STEPS + 2 * MOST_SCREWS]; /* in time order, with idle time between some */
    double length;
} Script;

/* The order follows from `take` alone, so that even three takes show every variation. */
Script demo_script(int take, DemoFault fault, bool loop, Random *random);

/* How far an action has come at a time, from 0 to 1. */
float action_progress(Action action, double time);
