/* The forward filter: what is believed of the present cell, from that and earlier cells alone. The
 * task may start again when it is over, and may run backwards. */
#pragma once

#include "model/causal.h"

typedef struct {
    float probability;
    float backwards; /* the probability that it is being undone, if it is this label */
    float through;   /* how much of the step is done, from 0 to 1 */
    float age;       /* cells since it began */
} Belief;

typedef struct Filter Filter;

/* It borrows the model. Its memory does not grow. */
Filter *filter_new(const CausalModel *causal, GError **error);
void filter_free(Filter *filter);
/* Forgets all cells, and the scene. */
void filter_reset(Filter *filter);

/* Takes in a cell: the mean of its rows. effort is from 0, where the work stands still and no time
 * counts as passing, to 1. favour has, for each step, a factor on the probability that it begins.
 */
void filter_advance(Filter *filter, const float *features, float effort, const float *favour);

/* One for each label. */
const Belief *filter_beliefs(const Filter *filter);
