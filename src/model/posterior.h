/* What is believed about the cells of one recording, and what they teach. */
#pragma once

#include "model/emissions.h"
#include "model/lattices.h"

typedef struct {
    Matrix occupancy; /* cells x labels: probabilities */
    Matrix weights;   /* cells x 2 labels: how much each cell adds to each row of Tally.sums */
    Matrix counts;    /* one row: a Tally */
    Matrix level;     /* cells x labels, as emissions_score gives it; empty for given labels */
    int *labels;      /* for each cell: the best guess */
} Posterior;

void posterior_clear(Posterior *posterior);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Posterior, posterior_clear)

/* Takes the labels as certain; cells with NO_LABEL count for nothing. A segment counts as one if
 * it has a pinned cell, and otherwise as guess_weight. */
bool posterior_of_labels(Posterior *posterior, const Cells *cells, const int *labels, int steps,
                         float guess_weight, GError **error);

typedef struct {
    Emissions emissions;
    Dynamics dynamics;
    float length; /* cells in a step of average length */
} Parameters;

bool parameters_estimate(Parameters *parameters, Tally tally, Matrix precision, float length,
                         GError **error);
void parameters_clear(Parameters *parameters);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Parameters, parameters_clear)

typedef struct {
    float evidence;     /* how many independent cells a step of average length counts as */
    float order_weight; /* see lattice_any_order */
    bool cyclic;
    float guess_weight; /* as above; the segments of a transcript are no guesses */
    bool counts_only;   /* so no best guess is needed */
    const float *bonus; /* NULL, or for each step: is added to the score of its every segment */
} Inference;

/* Whether they list every step of the recording, in order. */
static inline bool constraints_give_order(const Constraints *constraints) {
    return constraints && ((constraints->transcript && constraints->transcript->len > 0) ||
                           (constraints->every && constraints->marks && constraints->marks->len));
}

/* constraints may be NULL. An order that the cells cannot hold is passed over. */
bool posterior_infer(Posterior *posterior, const Parameters *parameters, Inference inference,
                     const Cells *cells, const Constraints *constraints, GError **error);
