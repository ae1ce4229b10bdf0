/* The best order of a set, with its first and its last member fixed. */
#pragma once

#include "base/matrix.h"

/* Up to this many members between the two ends are ordered exactly. */
enum { EXACT_ORDER_SIZE = 16 };

/* All are count x count. Member 0 comes first, and member count - 1 last. */
typedef struct {
    Matrix next;     /* [i][j] is earned when j comes right after i */
    Matrix before;   /* [i][j] is earned when i comes anywhere before j */
    Matrix distance; /* of orders that earn the same, the one with the shortest path wins */
} OrderScores;

/* order gets the count members. It searches by dynamic programming over subsets, and past
 * EXACT_ORDER_SIZE by moving stretches for as long as that helps. */
bool order_find(OrderScores scores, int *order, GError **error);
