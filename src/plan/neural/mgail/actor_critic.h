/* The off-policy actor-critic with entropy (Equation 7; Degris, White and Sutton, 2012). */
#pragma once

#include "nn/ops.h"

/* Nearer 1, values grow with the steps left, which a state tells only roughly. */
static const float DISCOUNT = 0.5F;
/* The paper's lambda. More keeps rare orders alive, and blurs the probabilities. */
static const float ENTROPY_WEIGHT = 0.05F;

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
