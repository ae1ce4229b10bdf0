/* A recording as the search sees it: a few cells for each step, whatever the sampling rate. Cells
 * are spaced mostly by how much the picture changes, so a pause takes few and a swing many. */
#pragma once

#include "model/foreign.h"

typedef struct {
    Matrix axes;  /* looks x columns: the directions in which recordings change most */
    float stride; /* rows in a cell, on average */
    float length; /* cells in a step of average length */
    float spread; /* the mean square of a typical recording's looks */
} SearchView;

void search_view_clear(SearchView *view);

/* The values of a cell: its looks, and how the first few of them are changing. */
int search_view_width(const SearchView *view);

/* It takes the leading axes of those given, or else finds the principal ones. */
bool search_view_fit(SearchView *view, const TaskRows *footage, int count, int states, Matrix axes,
                     GError **error);

typedef struct {
    Matrix values;  /* cells x search_view_width, less the recording's own mean */
    float *novelty; /* how sharply the looks change where each cell starts; about 1 on average */
    float *place;   /* of each row's middle, counted in cells; negative for a row left out */
} SearchCells;

bool search_cells_of(SearchCells *cells, const SearchView *view, TaskRows footage, GError **error);
void search_cells_clear(SearchCells *cells);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SearchCells, search_cells_clear)
