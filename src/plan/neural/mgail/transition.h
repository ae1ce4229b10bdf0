/* The transition model T(s' | s, a, z) (Section 3.2), in its two versions. Both take states,
 * one-hot steps, and the cue: the context together with the number of steps left. */
#pragma once

#include "nn/gaussian.h"
#include "plan/neural/mgail/policy.h"

enum { CUE_SIZE = 128 };

/* Int-MGAIL's modified LSTM cell (Equation 4). It is deterministic, so it gives only a mean.
 * Its action is the policy's hidden layer, so no drawn step changes its course. */
typedef struct {
    Linear forget, input;
    Linear kept, added; /* these bring [s, z] and a to the state's size */
    bool takes_steps;   /* a cell of format 1 has the drawn step beside its action */
} InteriorCell;

InteriorCell interior_cell_declare(Parameters *parameters, const Tensors *stored, int steps);
Node *interior_cell_advance(Tape *tape, const InteriorCell *cell, const Policy *policy,
                            Node *states, Node *steps, Node *cue);

/* Ext-MGAIL's feed-forward network, which gives a Gaussian over the next state. */
typedef struct {
    Mlp mlp;
} ExteriorModel;

ExteriorModel exterior_model_declare(Parameters *parameters, int steps);
Gaussian exterior_model_advance(Tape *tape, const ExteriorModel *model, Node *states, Node *steps,
                                Node *cue);
