/* A sample of a problem's recordings, made ready to learn from. */
#pragma once

#include "learn/hmm/cells.h"
#include "learn/hmm/corpus.h"
#include "learn/hmm/foreign.h"
#include "learn/segmenter.h"

typedef struct {
    int count;
    /* The problem's recordings: labelled ones first, and otherwise shuffled, so that any head of
     * the corpus is a fair sample. The first `count` are studied. */
    int *order;
    Landmarks landmarks;
    View view;
    Cells *cells; /* for each studied recording; their values have moved to the corpus */
    Corpus corpus;
    bool background; /* whether the user labelled any; it is then known as the state `states` */
} Study;

/* Studies at most that many recordings, at the resolution that suits that many states. */
bool study_prepare(Study *study, const SegmentProblem *problem, int states, int most,
                   GError **error);
void study_clear(Study *study);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Study, study_clear)

/* Gives each cell of a studied recording the state of the row nearest to its middle. Background
 * rows give `background`. */
void study_labels_to_cells(const Study *study, int index, const Labelling *labelling,
                           int background, int *labels);
