/* Inference in a semi-Markov model: a sequence is cut into spans, each given to one node of a
 * graph and scored as a whole. All weights are logarithms and need not be normalised. */
#pragma once

#include "base/matrix.h"

enum { NO_LABEL = -1, OUTSIDE = -1 };

/* Its spans have that label, and lie between the positions first and end. */
typedef struct {
    int label, first, end;
} Node;

/* Between two nodes; from OUTSIDE at the sequence's start, and to OUTSIDE at its end. */
typedef struct {
    int from, to;
    float weight;
} Link;

typedef struct {
    GArray *nodes; /* of Node */
    GArray *links; /* of Link */
} Lattice;

void lattice_clear(Lattice *lattice);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Lattice, lattice_clear)

/* A span of d positions from s scores boundary[s] + duration[d - 1] + the sum of level + slope * u
 * over its positions, where u runs evenly from -1 at its start to 1 at its end. */
typedef struct {
    Matrix level, slope; /* positions x labels */
    Matrix duration;     /* labels x the longest span; -INFINITY from a label's own limit on */
    const float *boundary;
    const int *pinned; /* for each position, the label that it must have, or NO_LABEL */
} SpanScores;

/* Is told the posterior probability of each span, but for negligible ones. */
typedef void (*SpanVisitor)(void *data, int label, int first, int end, float probability);

/* uses gets how often each link is expected to be taken. total gets the log of the summed weight
 * of all paths: -INFINITY when there is none, and then nothing is visited. */
bool semi_markov_posterior(Lattice lattice, SpanScores scores, SpanVisitor visit, void *data,
                           float *uses, double *total, GError **error);

/* The labels of the path through the lattice with the greatest sum of gain (positions x labels)
 * and of its links' weights times link_scale. There must be a path. */
bool lattice_best_labels(Lattice lattice, Matrix gain, float link_scale, const int *pinned,
                         int *labels, GError **error);
