#include "learn/hmm/vote.h"

#include "math/hungarian.h"

#include <string.h>

enum { STARTS = 3, PASSES = 2 };

bool match_states(const int *labels, const int *reference, int cells, int states, int *becomes,
                  GError **error) {
    g_autofree double *cost = alloc_new(double, (size_t)states *states, error);
    if (!cost)
        return false;
    for (int t = 0; t < cells; t++)
        if (labels[t] >= 0 && reference[t] >= 0)
            cost[labels[t] * states + reference[t]]--;
    return hungarian_solve(cost, states, states, becomes, error);
}

/* Renumbers each vote to fit the majority, and takes the majority again. *support gets how many
 * votes for single cells are with it. */
static bool recount(const int *votes, int count, int cells, int states, int *majority,
                    size_t *support, GError **error) {
    g_autofree int *becomes = alloc_new(int, (size_t)(count + 1) * states, error);
    if (!becomes)
        return false;
    int *tally = becomes + (size_t)count * states;
    for (size_t i = 0; i < (size_t)count; i++)
        if (!match_states(votes + i * cells, majority, cells, states, becomes + i * states, error))
            return false;
    *support = 0;
    for (int t = 0; t < cells; t++) {
        memset(tally, 0, states * sizeof *tally);
        for (size_t i = 0; i < (size_t)count; i++) {
            int state = becomes[i * states + votes[i * cells + t]];
            majority[t] = ++tally[state] > tally[majority[t]] ? state : majority[t];
        }
        *support += tally[majority[t]];
    }
    return true;
}

bool vote_on_labels(const int *votes, int count, int cells, int states, int *labels,
                    GError **error) {
    g_autofree int *majority = alloc_new(int, cells, error);
    size_t most = 0, support = 0;
    for (size_t start = 0; majority && start < STARTS; start++) {
        memcpy(majority, votes + start * count / STARTS * cells, cells * sizeof *majority);
        for (int pass = 0; pass < PASSES; pass++)
            if (!recount(votes, count, cells, states, majority, &support, error))
                return false;
        if (support > most)
            memcpy(labels, majority, cells * sizeof *labels);
        most = MAX(most, support);
    }
    return majority != NULL;
}
