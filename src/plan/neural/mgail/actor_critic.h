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
    Matrix rewards;       /* of every step */
} Experience;

/* scores and later are the policy's two heads in those rows' states, and Q(s, a) is the reward plus
 * the second. The loss has the policy gradient as its slope in the first, and the
 * temporal-difference error's in the second. */
Node *actor_critic_loss(Tape *tape, Node *scores, Node *later, const Experience *experience);
