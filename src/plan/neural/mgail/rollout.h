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

/* The model goes where drawn steps lead. The draws pass no gradient, and the states do. */
typedef struct {
    Node *states; /* NULL when memory ran out */
    int steps[BATCH_MOST * LIMIT_HORIZON];
    float chances[BATCH_MOST * LIMIT_HORIZON]; /* of the steps drawn */
} Trajectories;

/* One from each context. The policy draws the steps, and the behaviour policy half of them if it is
 * given. Alone, that would never try the policy's mistakes, and the critic would not learn their
 * cost. */
void rollout_play(const Mgail *mgail, const Behaviour *behaviour, Tape *tape, Batcher *batcher,
                  Node *contexts, int horizon, Trajectories *trajectories);
