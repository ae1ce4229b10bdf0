/* Timing for drivers, printed as bench/timing.py reads it. */
#pragma once

#include <glib.h>
#include <stdio.h>
#include <time.h>

typedef struct {
    gint64 wall;
    clock_t cpu;
} Stopwatch;

static inline Stopwatch stopwatch_start(void) {
    return (Stopwatch){g_get_monotonic_time(), clock()};
}

/* The seconds since the start, for each of that many units of work. */
static inline void stopwatch_print(Stopwatch start, int units) {
    printf("{\"seconds\": %g, \"cpu_seconds\": %g}\n",
           (double)(g_get_monotonic_time() - start.wall) / G_USEC_PER_SEC / units,
           (double)(clock() - start.cpu) / CLOCKS_PER_SEC / units);
}
