/* Forward-backward on a chain in which each state runs through a few stages, left to right. That
 * makes very short and very long visits unlikely, at a cost of states^2 + states * stages a cell.
 * Stage j of state k is column j * states + k. */
#pragma once

#include "base/matrix.h"

/* A visit may also end before its last stage, and a recording may start after a first stage or
 * stop before a last one, with these shares of the usual weight. */
#define CHAIN_EARLY_EXIT 0.002
#define CHAIN_PART_VISIT 0.05

/* Weights are plain numbers above 0, not logs. */
typedef struct {
    int stages;
    Matrix next;        /* states x states: which state follows a visit */
    const float *leave; /* for each state, the chance of leaving a stage after a cell */
    const float *start, *end;
} StagedChain;

/* scores (cells x stages * states, in logs) becomes the posterior. A visit that starts at cell t
 * is weighted by boundary[t]. The expected number of each move between states is added to moves,
 * unless that is NULL. *total gets the log of the summed weight of all paths. */
bool chain_posterior(StagedChain chain, Matrix scores, const float *boundary, float *moves,
                     double *total, GError **error);

/* Adds all the stages of each state, in one cell of a posterior, to that state's sum. */
void chain_add_stages(float *sums, int states, Matrix posterior, int cell);
