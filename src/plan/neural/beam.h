/* Beam search for the likeliest plans of a network that chooses one step at a time. */
#pragma once

#include "nn/ops.h"
#include "plan/planner.h"

/* A row of `states` is all that the network remembers of one plan so far. t counts from 0. */
typedef struct {
    const void *data;
    Node *(*score_steps)(const void *data, Tape *tape, Node *states, int t);
    /* The states after step t, whose rows are one-hot. */
    Node *(*advance)(const void *data, Tape *tape, Node *states, Node *steps, int t);
} BeamModel;

/* Appends the `width` plans that it kept, or as many as there are, to the empty array, likeliest
 * first, and returns their last states. start is one row. */
Node *beam_search(const BeamModel *model, Tape *tape, Node *start, int horizon, int width,
                  GArray *plans, GError **error);
