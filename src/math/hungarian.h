/* The assignment of rows to columns that costs least. */
#pragma once

#include "base/error.h"

/* cost is rows x cols and finite. Fills column_of with a distinct column for each row; where rows
 * outnumber columns, those left over get -1. Negate the costs to find the greatest sum. */
bool hungarian_solve(const double *cost, int rows, int cols, int *column_of, GError **error);
