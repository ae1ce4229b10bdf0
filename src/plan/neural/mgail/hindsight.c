#include "plan/neural/mgail/hindsight.h"

enum { SHORTEST_PART = 2 };

void hindsight_relabel(Batch *batch, double share, Random *random) {
    int whole = batch->horizon;
    if (whole <= SHORTEST_PART || random_uniform(random) >= share)
        return;
    batch->horizon = SHORTEST_PART + random_below(random, whole - SHORTEST_PART);
    for (int b = 0; b < batch->size; b++)
        batch->first[b] += random_below(random, whole - batch->horizon + 1);
}
