#include "review/strange.h"

/* The likeness below which a row speaks for being strange. */
static const float STRANGE = 0.55F;
/* A stretch is over once this much of a usual segment has spoken against it. */
static const float RECOVERY = 0.1F;

/* Page's cumulative sum: a stretch runs from where the sum leaves 0 to where it peaks. */
GArray *strange_stretches_new(const Evidence *evidence, const Rules *rules) {
    GArray *stretches = g_array_new(false, false, sizeof(Stretch));
    Stretch stretch = {0};
    float sum = 0;
    for (int t = 0; t < evidence->likeness.rows; t++) {
        sum += (STRANGE - evidence->likeness.data[t]) / rules->usual;
        if (sum > stretch.weight) {
            stretch.weight = sum;
            stretch.end = t + 1;
        }
        if (sum > 0 && sum > stretch.weight - RECOVERY && t + 1 < evidence->likeness.rows)
            continue;
        if (stretch.weight > 0)
            g_array_append_val(stretches, stretch);
        stretch = (Stretch){.first = t + 1};
        sum = 0;
    }
    return stretches;
}
