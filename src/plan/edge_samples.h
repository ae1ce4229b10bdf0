/* What a start or a goal may look like. An action has one of each, which is too few to learn from,
 * and a user's may be a still picture, or lie anywhere in the step or in the pause beside it. */
#pragma once

#include "plan/windows.h"

enum { MOST_EDGE_SAMPLES = 12 };

typedef struct {
    Observation observation;
    float weight;
} EdgeSample;

int edge_samples_most(const Demonstrations *shown);
/* Gives from 1 to that many for an observation, numbered as by window_state, and returns how many.
 * Their weights add up to 1. */
int edge_samples(const Demonstrations *shown, int state, EdgeSample *samples);
