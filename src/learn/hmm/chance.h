/* How much a search for steps finds where there are none. Steps fitted to smooth noise predict
 * held-out recordings too, since each recording's segments were chosen to fit the others. */
#pragma once

#include "base/job.h"
#include "base/random.h"
#include "learn/hmm/corpus.h"

/* Runs one short search on the corpus, and the same on copies in which each recording's axes are
 * mirrored at random. A copy is as smooth as the original, but its recordings share nothing.
 * *luck gets what the copies predict as a share of what the original does, from 0 to 1. */
bool measure_luck(const Corpus *corpus, int states, uint64_t seed, Job *job, double *luck,
                  GError **error);
