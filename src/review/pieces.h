/* The stretches that two recordings share, in whatever order. */
#pragma once

#include "base/matrix.h"

/* A recording's rows, and the steps that it seems to do. */
typedef struct {
    Matrix rows;
    const GArray *visits; /* of Visit */
    int length;           /* of the recording, in the rows that the visits count */
} Track;

/* Rows a_first up to a_end of one match rows b_first up to b_end of the other, in order. */
typedef struct {
    int a_first, a_end, b_first, b_end;
} Piece;

/* Of Piece, in the left one's order; its rows in no piece have no partner. Rows are at most of unit
 * length, and their product is their likeness. */
GArray *pieces_find(Track left, Track right, GError **error);
