/* The mean of a picture's patches in each cell of a grid. */
#pragma once

#include <glib.h>

/* Along one side: the share of a cell that a patch covers. */
static inline float cell_share(int cell, int cells, int patch, int patches) {
    int from = MAX(cell * patches, patch * cells);
    int to = MIN((cell + 1) * patches, (patch + 1) * cells);
    return (float)MAX(0, to - from) / (float)patches;
}
