/* Attention over the cells of a picture's grid. With c a cell's d values, less their usual ones:
 *
 *     a = softmax over cells of (query . c / sqrt(d) + (1 + novelty) |c|^2 / d + the cell's bias)
 *     result = sum over cells of (a - 1 / cells) c
 *
 * So it starts by looking at what differs from the scene, and says what the cells that it looks at
 * have over the rest, wherever they are. */
#pragma once

#include "nn/tape.h"

typedef struct {
    int cells, width; /* both 0 where there is no grid */
} Grid;

/* The weights are one row: the query, the novelty, and the biases. */
static inline int attention_weights(Grid grid) {
    return grid.width + 1 + grid.cells;
}

/* A row of `cells` has each cell's values in turn, and gets no gradient. */
Node *attend(Tape *tape, Node *cells, Node *weights, Grid grid);
