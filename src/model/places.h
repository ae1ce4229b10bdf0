/* How far through its segment each row of a recording lies. */
#pragma once

#include "model/model.h"

/* A recording, with the label of each row and its u (see Emissions). */
typedef struct {
    Matrix features;
    int *labels;
    float *places;
} Located;

/* u runs evenly through a segment's cells, and so partly by change. */
bool locate_rows(Located *located, const StepModel *model, Matrix features,
                 const Labelling *labelling, GError **error);
void located_clear(Located *located);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Located, located_clear)
