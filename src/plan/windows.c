#include "plan/windows.h"

GArray *windows_new(const Demonstrations *shown, int shortest, int longest) {
    GArray *windows = g_array_new(false, false, sizeof(Window));
    for (int first = 0; first < shown->count; first++) {
        int most = MIN(longest, shown->actions[first].remaining);
        for (Window window = {first, shortest}; window.horizon <= most; window.horizon++)
            g_array_append_val(windows, window);
    }
    return windows;
}

int demonstrations_longest(const Demonstrations *shown) {
    int longest = 0;
    for (int i = 0; i < shown->count; i++)
        longest = MAX(longest, shown->actions[i].remaining);
    return longest;
}
