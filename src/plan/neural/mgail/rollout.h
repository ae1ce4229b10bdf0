/* Trajectories of the generation model (Equation 3) for training, in a batch's order of rows. */
#pragma once

#include "plan/neural/mgail/behaviour.h"
#include "plan/neural/mgail/mgail.h"

/* The model retraces the expert's steps. */
typedef struct {
    Gaussian predicted; /* each of the horizon + 1 states */
    Node *states;       /* the states in which the steps were taken */
} Retracing;

/* steps are one-hot. `estimates` has the states of what the expert saw: a share of the windows
 * goes on from those, so that the models also know them when Algorithm 1 asks. */
Retracing rollout_retrace(const Mgail *mgail, Tape *tape, Batcher *batcher, const Batch *batch,
                          Node *contexts, Node *steps, Node *estimates);

/* The behaviour policy chooses the steps. */
typedef struct {
    Node *states; /* NULL when memory ran out */
    int steps[BATCH_MOST * LIMIT_HORIZON];
    float chances[BATCH_MOST * LIMIT_HORIZON];
} Exploration;

void rollout_explore(const Mgail *mgail, const Behaviour *behaviour, Tape *tape, Batcher *batcher,
                     Node *contexts, int horizon, Exploration *exploration);
