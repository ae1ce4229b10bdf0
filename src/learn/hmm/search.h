/* Finding states that may come in any order, by clustering the pieces of recordings. */
#pragma once

#include "base/job.h"
#include "base/random.h"
#include "learn/hmm/corpus.h"

/* Fills a labelling of the corpus with the vote of several runs of search_pieces. */
bool search_any_order(const Corpus *corpus, int states, int runs, uint64_t seed, Job *job,
                      int *labels, GError **error);

/* A first labelling of pieces: twice the states from an equal split, settled and joined. */
bool start_pieces(const Corpus *pieces, int states, int *labels, GError **error);

/* Improves a labelling of pieces. In each cycle every state is split in two and the halves are
 * joined again in the best way, which gets out of traps that EM alone stays in. */
bool search_pieces(const Corpus *pieces, int states, int cycles, Random *random, int *labels,
                   GError **error);
