/* A recording as the model sees it: a few cells for each step, whatever the sampling rate. Cells
 * are spaced mostly by how much the picture changes, so a pause takes few and a swing many. */
#pragma once

#include "base/matrix.h"

typedef struct {
    Matrix axes;  /* looks x columns: the directions in which recordings change most */
    float stride; /* rows in a cell, on average */
    float length; /* cells in a step of average length */
    float spread; /* the mean square of a typical recording's looks */
} View;

void view_clear(View *view);

/* The values of a cell: its looks, and how the first few of them are changing. */
int view_width(const View *view);

/* A recording without its foreign stretches. */
typedef struct {
    Matrix features;
    const bool *left_out; /* for each row, or NULL; some row is kept */
} Footage;

bool view_fit(View *view, const Footage *footage, int count, int states, GError **error);

typedef struct {
    Matrix values;  /* cells x view_width, less the recording's own mean */
    Matrix mean;    /* 1 x looks: what was taken off */
    float scale;    /* what the values were then multiplied by */
    float *novelty; /* how sharply the looks change where each cell starts; about 1 on average */
    float *place;   /* of each row's middle, counted in cells; negative for a row left out */
} Cells;

bool cells_of(Cells *cells, const View *view, Footage footage, GError **error);
void cells_clear(Cells *cells);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Cells, cells_clear)
