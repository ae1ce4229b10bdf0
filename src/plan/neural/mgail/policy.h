/* The policy pi(a | s) and its critic Q(s, a): two heads on one hidden layer. */
#pragma once

#include "nn/layers.h"

enum { STATE_SIZE = 32, INTENT_SIZE = 64 };

typedef struct {
    Linear intent, actor, critic;
} Policy;

Policy policy_declare(Parameters *parameters, int steps);

/* The hidden layer, tanh(W_a s + b_a): the third line of Equation 4. */
Node *policy_intent(Tape *tape, const Policy *policy, Node *states);
/* A column for each step; pi is their softmax. */
Node *policy_scores(Tape *tape, const Policy *policy, Node *states);
/* pi, as a constant. */
Node *policy_chances(Tape *tape, const Policy *policy, Node *states);
