/* How long steps last, and what follows what. */
#pragma once

#include "model/tally.h"

typedef struct {
    float middle, spread; /* of the log of a segment's cells */
    float segments;       /* in a recording, on average */
    bool counted;         /* whether the tally has any of it */
} Duration;

typedef struct {
    int steps;
    Duration *durations; /* for each label */
    Matrix transitions;  /* log probabilities, laid out as Tally.transitions */
    float pause;         /* the probability of background between two steps, and at either end */
} Dynamics;

/* length is the cells in a step of average length. */
bool dynamics_estimate(Dynamics *dynamics, Tally tally, float length, GError **error);
void dynamics_clear(Dynamics *dynamics);

/* Allocates SpanScores.duration: log-normal, for spans of at most that many cells. */
bool dynamics_duration_table(const Dynamics *dynamics, int most, Matrix *table, GError **error);
