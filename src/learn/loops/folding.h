/* A search would spend steps on each repetition of a loop, or take them all for one step. So where
 * recordings repeat themselves, it is shown only the first repetition. */
#pragma once

#include "learn/segmenter.h"

typedef struct {
    int count;
    GPtrArray **recurrences; /* for each recording, as recurrences_new gives them */
    int loops;               /* 0 when too few recordings have any; nothing is folded then */
    Matrix *features;        /* for each recording, without its further repetitions */
} Folding;

/* Recordings with the user's word stay whole, and all do if one would keep too few rows. */
bool folding_find(Folding *folding, const SegmentProblem *problem, int least_rows, GError **error);
void folding_clear(Folding *folding);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Folding, folding_clear)

/* The problem to search, which borrows from the folding. */
SegmentProblem folding_problem(const Folding *folding, SegmentProblem problem);

/* Cuts down labellings of the whole recordings to the rows of the folded ones. */
void folding_shorten(const Folding *folding, Labelling *labellings);
/* Makes them whole again. Each loop takes the states that lie most in it, at least two, and each
 * of its repetitions is split equally among those. */
void folding_restore(const Folding *folding, const SegmentProblem *problem, Labelling *labellings);
