/* States that recordings share, found without any word of the user's. */
#pragma once

#include "learn/hmm/corpus.h"
#include "learn/segmenter.h"

/* Fills a labelling of the corpus, unless *shared says that the features predict nothing. */
bool discover_states(const Corpus *corpus, const SegmentProblem *problem, int *labels, bool *shared,
                     GError **error);
