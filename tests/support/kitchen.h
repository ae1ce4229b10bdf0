/* A made-up world for planners. Each recording fetches one of two things, takes the two steps of
 * one of four dishes, and serves. The start shows what is fetched, and only the goal shows the
 * dish, so only the goal can tell the middle steps. */
#pragma once

#include "plan/planner.h"
#include "support/support.h"

enum { KITCHEN_HORIZON = 4, KITCHEN_DISHES = 4 };

typedef struct {
    Demonstrations shown;
    Matrix rows;
    Settings *settings;
    Job job;
    PlannerProblem problem; /* whole recordings */
} Kitchen;

/* With pictures, they alone show the start and the goal, whose features are noise. */
Kitchen *kitchen_new(int recordings, uint64_t seed, bool pictures);
void kitchen_free(Kitchen *kitchen);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Kitchen, kitchen_free)

/* Replaces the settings by the planner's defaults and the text's "name=value name=value". */
void kitchen_set(Kitchen *kitchen, const Planner *planner, const char *text);

static inline Window kitchen_recording(int index) {
    return (Window){index * KITCHEN_HORIZON, KITCHEN_HORIZON};
}

/* Skips the test under the sanitizers, where short runs cover the same code. scripts/test runs it
 * in the optimised build. */
void skip_long_training(void);
