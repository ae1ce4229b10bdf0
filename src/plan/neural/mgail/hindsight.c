#include "plan/neural/mgail/hindsight.h"

GArray *hindsight_windows_new(const Demonstrations *shown, int horizon, double share,
                              Random *random) {
    GArray *windows = g_array_new(false, false, sizeof(Window));
    for (int first = 0; first < shown->count; first += shown->actions[first].remaining) {
        int last = shown->actions[first].remaining - horizon;
        for (int offset = 0; offset <= last; offset++) {
            Window window = {first + offset, horizon};
            if (offset % horizon == 0 || offset == last || random_uniform(random) < share)
                g_array_append_val(windows, window);
        }
    }
    return windows;
}
