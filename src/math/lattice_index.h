/* What the passes over a lattice share. */
#pragma once

#include "math/semi_markov.h"

/* The links into each node, and room for a value at each of a node's positions and at its end. */
typedef struct {
    const Node *nodes;
    const Link *links;
    int count;
    int *first_in; /* count + 2: where a node's links start in `in`; node `count` is OUTSIDE */
    int *in;
    size_t *offset; /* count + 1 */
} Index;

Index index_of(Lattice lattice);
void index_clear(Index *index);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Index, index_clear)

static inline size_t place(const Index *index, int node, int position) {
    return index->offset[node] + (size_t)(position - index->nodes[node].first);
}
