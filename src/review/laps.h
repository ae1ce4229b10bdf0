/* A ring of phases that the rows of repeated work go round. */
#pragma once

#include "base/matrix.h"

typedef struct {
    int phases;
    int *turn; /* for each row: phases passed since the first, so its phase is turn % phases */
    float *likeness; /* of each row to its phase as the other laps show it */
    float score;     /* their mean */
} Laps;

/* Rows are of unit length, and starts says of each whether a new file begins with it. The ring
 * is first cut from the `period` rows at `from`. */
bool laps_fit(Laps *laps, Matrix rows, const bool *starts, int period, int from, GError **error);
void laps_clear(Laps *laps);
