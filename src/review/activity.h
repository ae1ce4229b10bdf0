/* How fast a recording is changing. */
#pragma once

#include "learn/join.h"

/* For each row, the distance in those columns between the means of the `reach` rows before it and
 * of those from it on. */
double *activity_new(Matrix features, Columns columns, int reach, GError **error);

/* A quantile of the activity, at the rows that have that step; at all when steps is NULL. NAN for
 * none. */
double activity_level(const double *activity, int rows, const int *steps, int step, double share);

typedef struct {
    int first, end;
} Rows;

/* The longest stretch that stays below the level, but for brief breaks. */
Rows longest_below(const double *activity, int rows, double level);
