/* The behaviour policy beta(a | s), cloned from the demonstrations (Section 3.3). */
#pragma once

#include "plan/neural/batch.h"

typedef struct {
    Parameters *parameters;
    Mlp mlp;
} Behaviour;

/* Row 2 i of states is the state in which action i was taken. */
bool behaviour_clone(Behaviour *behaviour, Batcher *batcher, Matrix states, int updates,
                     json_t *curves, GError **error);
void behaviour_clear(Behaviour *behaviour);

/* The probability of each step. */
Node *behaviour_chances(Tape *tape, const Behaviour *behaviour, Node *states);
