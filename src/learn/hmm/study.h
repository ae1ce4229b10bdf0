/* A sample of a problem's recordings, made ready to learn from. */
#pragma once

#include "learn/hmm/cells.h"
#include "learn/hmm/corpus.h"
#include "learn/segmenter.h"
#include "model/foreign.h"

typedef struct {
    int count;
    /* The problem's recordings: those with the user's word first, and otherwise shuffled, so that
     * any head of the corpus is a fair sample. The first `count` are studied. */
    int *order;
    Landmarks landmarks;
    SearchView view;
    SearchCells *cells; /* for each studied recording; their values have moved to the corpus */
    Corpus corpus;
} Study;

/* Studies at most that many recordings, at the resolution that suits that many states, along
 * those axes or, if they are empty, the principal ones. */
bool study_prepare(Study *study, const SegmentProblem *problem, int states, int most, Matrix axes,
                   GError **error);
void study_clear(Study *study);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Study, study_clear)

/* Gives each cell of a studied recording the state of the row nearest to its middle. */
void study_labels_to_cells(const Study *study, int index, const Labelling *labelling, int *labels);
