/* Whether a stream is out of step with the others. */
#pragma once

#include "learn/join.h"

typedef struct {
    int rows;    /* by which the stream is late */
    double gain; /* in the correlation of its changes with those that the others predict */
} Lag;

/* Allocates the weights that predict those columns of joined features from the others. */
bool lag_weights(const GPtrArray *recordings, Columns columns, int reach, Matrix *weights,
                 GError **error);

typedef struct {
    int reach; /* changes are taken over twice as many rows */
    int usual; /* the lag that counts as none: a robot's state always follows its actions */
    int most;  /* rows from that, either way */
} LagSearch;

bool lag_find(Matrix features, Columns columns, Matrix weights, LagSearch search, Lag *lag,
              GError **error);
