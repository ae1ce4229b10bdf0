/* Dual Dynamics Networks (Chang and others, 2020). See docs/methods/mgail.md. */
#pragma once

#include "plan/neural/imitation.h"

enum { DDN_STATE_SIZE = 32 };

extern const Imitator ddn_imitator;

/* The imitator's loss, given the states that the forward dynamics should reach after each step. */
Node *ddn_loss(const void *planner, Tape *tape, const Examples *examples, Node *targets,
               float *figures);
