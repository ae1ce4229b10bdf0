/* The discriminator D(s, a), which tells the expert's states and steps from the policy's. */
#pragma once

#include "nn/layers.h"

typedef struct {
    Mlp mlp;
    int steps;
} Discriminator;

/* Rows of states, and of one-hot steps. */
typedef struct {
    Node *states, *steps;
} Moves;

Discriminator discriminator_declare(Parameters *parameters, int steps);

/* Equation 5, negated. */
Node *discriminator_loss(Tape *tape, const Discriminator *discriminator, Moves expert,
                         Moves generated);
/* Equation 6's first term, as -log D. The paper's log(1 - D) has no floor, and states run away. */
Node *discriminator_generator_loss(Tape *tape, const Discriminator *discriminator, Moves generated);
/* The reward log D(s, a) of every step in each state, as a constant. */
Node *discriminator_rewards(Tape *tape, const Discriminator *discriminator, Node *states);
