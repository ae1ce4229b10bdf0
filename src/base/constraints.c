#include "base/constraints.h"

void constraints_clear(Constraints *constraints) {
    labelling_clear(&constraints->given);
    g_clear_pointer(&constraints->marks, g_array_unref);
    g_clear_pointer(&constraints->transcript, g_array_unref);
}

bool constraints_any(const Constraints *constraints) {
    return constraints &&
           (constraints->given.rows > 0 || (constraints->marks && constraints->marks->len > 0) ||
            (constraints->transcript && constraints->transcript->len > 0));
}

bool constraints_name_step(const Constraints *each, int count, int step) {
    bool named = false;
    for (const Constraints *one = each; each && !named && one < each + count; one++) {
        for (int row = 0; row < one->given.rows; row++)
            named |= one->given.step[row] == step;
        for (guint m = 0; one->marks && m < one->marks->len; m++)
            named |= g_array_index(one->marks, Mark, m).step == step;
        for (guint t = 0; one->transcript && t < one->transcript->len; t++)
            named |= g_array_index(one->transcript, int, t) == step;
    }
    return named;
}
