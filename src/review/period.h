/* How many rows a repetition may take. */
#pragma once

#include "base/matrix.h"

enum { MOST_PERIODS = 4 };

/* The lags at which centred unit rows are most like themselves again, best first. Returns how
 * many there are, or -1 on an error. */
int periods_find(Matrix rows, int periods[MOST_PERIODS], GError **error);
