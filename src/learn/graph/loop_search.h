/* Finding the steps that are done several times in a row. docs/methods/loops.md explains it. */
#pragma once

#include "base/repetitions.h"

/* Replaces the graph's loops by those of sorted segments. */
void loops_find(TaskGraph *graph, const Segments *segments);
