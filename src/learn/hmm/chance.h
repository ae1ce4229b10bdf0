/* How much a search for steps finds where there are none. Steps fitted to smooth noise predict
 * held-out recordings too, since each recording's segments were chosen to fit the others. */
#pragma once

#include "base/job.h"
#include "base/random.h"
#include "learn/hmm/corpus.h"

/* Runs one short search on the corpus, and the same on copies in which each recording's axes are
 * mirrored at random. A copy is as smooth as the original, but its recordings share nothing.
 * *share gets what the copies predict as a share of what the original does, from 0 to 1.
 * Copies with few axes agree by themselves, so *share is also lowered as far as the labels, the
 * steps that were found, explain more than they could of any Gaussian noise, and as far as equal
 * parts, which no search chose, explain the same. */
bool measure_chance(const Corpus *corpus, const int *labels, int states, uint64_t seed, Job *job,
                    double *share, GError **error);
