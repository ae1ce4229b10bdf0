/* Universal Planning Networks (Srinivas and others, 2018), with a softmax over steps. See
 * docs/methods/mgail.md. */
#pragma once

#include "plan/neural/imitation.h"

typedef struct {
    Network network;
    Mlp encoder;               /* f, from what is seen to a latent state */
    Linear from_state, result; /* g(x, p) = x + result(tanh(from_state(x) + p * from_step)) */
    Parameter from_step;
} Upn;

extern const Imitator upn_imitator;

/* The planner's own loss: log cosh of the gap between the goal and where the softmax of `scores`
 * leads, summed over the columns. This is its gradient in the scores, which have a row for each
 * moment of each plan. It is made of the tape's operations, so that training can see through it. */
Node *upn_slope(const Upn *upn, Tape *tape, Node *starts, Node *goals, Node *scores);
/* Where those scores lead. */
Node *upn_outcome(const Upn *upn, Tape *tape, Node *starts, Node *scores);
