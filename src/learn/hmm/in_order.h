/* Finding states that all recordings go through in one order, skips allowed. */
#pragma once

#include "base/job.h"
#include "learn/hmm/corpus.h"

typedef struct {
    double share;     /* of held-out recordings that the states predict; see held_out_share */
    double sharpness; /* the mean log novelty where states change */
    double evenness;  /* the mean log of a state's size over the mean size: 0 when all are alike */
} OrderMerit;

/* One number, in log odds, for choosing between labellings. */
double order_merit_overall(OrderMerit merit);

/* Fills a labelling of the corpus. */
bool search_in_order(const Corpus *corpus, int states, Job *job, int *labels, OrderMerit *merit,
                     GError **error);

/* Whether labels that search_in_order found keep their order once they are free to leave it. */
bool order_holds(const Corpus *corpus, int states, const int *labels, bool *holds, GError **error);
