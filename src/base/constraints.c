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
