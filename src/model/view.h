/* Rows as the model sees them: pooled into a few cells a step, whatever the sampling rate, with the
 * scene taken out and their context added. */
#pragma once

#include "base/constraints.h"
#include "math/semi_markov.h"
#include "model/foreign.h"

typedef struct {
    Matrix axes;        /* axes x columns */
    Matrix scene;       /* 1 x axes: the mean of the usual recording */
    float spread;       /* the mean square of the usual recording around its own mean */
    float scene_spread; /* that of the recordings' means around the scene */
    float rows;         /* in the usual recording */
} View;

bool view_fit(View *view, const TaskRows *footage, int count, GError **error);
void view_clear(View *view);

/* The values of a cell: its own, their context, and how they are changing. */
int view_width(const View *view);
/* The cells in a step of average length. */
float view_step_cells(const View *view, int steps);

typedef struct {
    int first, end; /* rows */
} RowSpan;

typedef struct {
    Matrix values;   /* cells x view_width */
    RowSpan *spans;  /* for each cell; rows that were left out lie in none */
    float *boundary; /* log odds that a segment starts with each cell, from the change there */
    int *pinned;     /* for each cell: the label that the user gave, or NO_LABEL */
} Cells;

/* A cell never holds two of the user's labels. constraints may be NULL. A recording of one row is
 * seen as a lone picture in the usual scene. */
bool cells_of(Cells *cells, const View *view, int steps, TaskRows footage,
              const Constraints *constraints, GError **error);
void cells_clear(Cells *cells);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Cells, cells_clear)

/* A label is a step, or `steps` for background. */
static inline int label_of_step(int step, int steps) {
    return step >= 0 ? step : step == ROW_BACKGROUND ? steps : NO_LABEL;
}
