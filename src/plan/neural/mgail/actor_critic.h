/* The off-policy actor-critic with entropy (Equation 7; Degris, White and Sutton, 2012). */
#pragma once

#include "nn/ops.h"

/* Trajectories of the behaviour policy, with moment t of trajectory b in row t * size + b. */
typedef struct {
    int size;
    const int *steps;
    const float *chances; /* beta(a | s) of each step taken */
    const float *rewards;
} Experience;

/* scores and values are the policy's two heads in those rows' states. The loss has the policy
 * gradient as its slope in the scores, and the temporal-difference error's in the values. */
Node *actor_critic_loss(Tape *tape, Node *scores, Node *values, const Experience *experience);
