/* Each recording cut where its own looks change, with no regard to the others. The pieces form a
 * small corpus in which a brief action counts as much as a long one. */
#pragma once

#include "learn/hmm/corpus.h"

typedef struct {
    Corpus corpus; /* a cell for each piece: its mean, its neighbours' means, and its length */
    int *piece_of; /* for each cell of the source */
} Pieces;

/* A recording of average length gets about per_step pieces for each step. */
bool pieces_cut(Pieces *pieces, const Corpus *source, float per_step, GError **error);
void pieces_clear(Pieces *pieces);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pieces, pieces_clear)

/* Gives each cell of the source the label of its piece. */
void pieces_label_source(const Pieces *pieces, const Corpus *source, const int *of_pieces,
                         int *labels);

/* Changes the sign of one look throughout one recording of a corpus of pieces. */
void pieces_mirror(const Corpus *pieces, int recording, int look);
