/* What happens in one take of the demo: a toy truck is put together on a bench. */
#pragma once

#include "base/random.h"

#include <stdbool.h>

/* Wheels and cab may swap, and painting is optional. */
typedef enum {
    DEMO_CHASSIS,
    DEMO_WHEELS,
    DEMO_CAB,
    DEMO_SCREWS,
    DEMO_PAINT,
    DEMO_PACK,
    DEMO_STEPS
} DemoStep;

const char *demo_step_name(DemoStep step);

typedef enum {
    FAULT_NONE,
    FAULT_SKIPPED,  /* the screws are never tightened */
    FAULT_MISPLACED /* they are tightened before the cab and the wheels are on */
} DemoFault;

typedef struct {
    DemoStep step;
    double start, end;
} Action;

typedef struct {
    int count;
    Action actions[DEMO_STEPS]; /* in time order, with idle time between some */
    double length;
} Script;

/* The order follows from `take` alone, so that even three takes show every variation. */
Script demo_script(int take, DemoFault fault, Random *random);

/* How far a step has come at a time, from 0 to 1. It stays 0 for a step that is left out. */
float script_progress(const Script *script, DemoStep step, double time);
