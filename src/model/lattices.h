/* The orders of steps that a recording may have. In each lattice node 0 is a pause before all, and
 * every other node is followed by the pause after it. */
#pragma once

#include "model/dynamics.h"
#include "model/view.h"

/* Any steps in any order. The log probabilities of transitions are multiplied by `weight`. With
 * `cyclic`, the task may also end and start again. */
Lattice lattice_any_order(const Dynamics *dynamics, const Cells *cells, float weight, bool cyclic);

/* The steps of a transcript or, without one, those of the pinned cells, in order. */
Lattice lattice_in_order(const Dynamics *dynamics, const Cells *cells, const GArray *transcript);

/* Adds `weight` times the links' uses to the tally's transitions and pauses. */
void lattice_count(Tally tally, Lattice lattice, const float *uses, float weight);
