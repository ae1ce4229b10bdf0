/* Learning which steps must come before which. */
#pragma once

#include "base/graph.h"
#include "base/segments.h"

/* Replaces the graph's edges and, unless the user edited them, its loops, and sets each step's
 * optional and repeats, from sorted segments. Rows of other steps are passed over. */
bool task_graph_learn(TaskGraph *graph, const Segments *segments, GError **error);

/* The steps that sorted segments name, in their usual order, with their edges learned. */
TaskGraph *task_graph_from_segments(const Segments *segments, GError **error);

typedef struct {
    int before; /* recordings that first do a before they first do b */
    int both;   /* recordings that have both steps */
} Precedence;

/* For sentences such as "19 of 19 recordings do it after". The segments are sorted. */
Precedence precedence_count(const Segments *segments, const char *a, const char *b);
