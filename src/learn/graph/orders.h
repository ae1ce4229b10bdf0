/* The order in which each recording does its steps, with each step once. */
#pragma once

#include "base/graph.h"
#include "base/segments.h"

/* What happens in at most this share of the recordings is a slip or a wrong segment. */
#define RARE 0.1

/* One go at a step. */
typedef struct {
    int step;
    double start, end;
} Turn;

typedef struct {
    int steps;
    GPtrArray *recordings; /* each a GArray of Turn, by start; those without a step are left out */
    int *having;           /* for each step, the recordings that do it */
    bool *repeats;
    int *votes; /* [a * steps + b]: recordings in which b starts after a and outlasts it */
    int *usual; /* the steps in their usual order */
} Orders;

/* The segments are sorted. Rows of steps that the graph lacks are passed over. */
bool orders_gather(Orders *orders, const TaskGraph *graph, const Segments *segments,
                   GError **error);
void orders_clear(Orders *orders);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Orders, orders_clear)

static inline int orders_votes(const Orders *orders, int before, int after) {
    return orders->votes[before * orders->steps + after];
}

/* Whether enough recordings put the steps that way round for it to be a rule. */
bool orders_allow(const Orders *orders, int before, int after);
