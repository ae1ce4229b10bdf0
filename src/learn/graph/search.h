/* The prerequisites that explain the recordings' orders best. See docs/methods/task-graph.md. */
#pragma once

#include "learn/graph/orders.h"

/* Appends the direct prerequisites to edges, an array of Edge. They all follow the usual order. */
bool prerequisites_find(const Orders *orders, GArray *edges, GError **error);
