/* The discriminator D(s, a), which tells the expert's states and steps from the policy's. */
#pragma once

#include "nn/layers.h"

typedef struct {
    Mlp mlp;
} Discriminator;

/* Rows of states, and of one-hot steps. */
typedef struct {
    Node *states, *steps;
} Moves;

Discriminator discriminator_declare(Parameters *parameters, int steps);

/* One column, whose sigmoid is D. */
Node *discriminator_scores(Tape *tape, const Discriminator *discriminator, Moves moves);
/* Equation 5, negated. */
Node *discriminator_loss(Tape *tape, const Discriminator *discriminator, Moves expert,
                         Moves generated);
