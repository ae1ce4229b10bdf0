/* Joining states, by how well their means predict recordings that had no say in them. The gain of
 * a state is the squared length that its cells lose when such a mean is taken from them. */
#pragma once

#include "learn/hmm/corpus.h"

#include <math.h>

/* The gain of all states, as a share of the cells' squared length. white has the corpus's values
 * in the metric to use. */
bool held_out_share(const Corpus *corpus, Matrix white, const int *labels, int states,
                    double *share, GError **error);

/* The values in the metric in which labellings are compared. */
bool whiten_for_comparing(const Corpus *corpus, Matrix *white, GError **error);

/* A share below this is no sign that recordings have anything in common. */
#define SHARE_OF_NOTHING 0.03

static inline double share_log_odds(double share) {
    share = CLAMP(share, 0.01, 0.99);
    return log(share / (1 - share));
}

/* Joins the pair of states that loses least, until `to` are left, numbered from 0. */
bool merge_states(const Corpus *corpus, int *labels, int from, int to, GError **error);

/* The same for states in a row, where only neighbours may join: the best of all such cuts. */
bool merge_neighbours(const Corpus *corpus, int *labels, int from, int to, GError **error);

/* Lets two states trade places within a recording where each looks clearly more like the other.
 * EM misses this: two states that each hold both of two actions fit every recording alike. */
bool swap_states(const Corpus *corpus, int *labels, int states, GError **error);
