#include "review/timings.h"

#include <math.h>

/* The deviation of a log time that comes from reading it, however alike the demonstrations are. */
static const double READING_ERROR = 0.18;

void timing_add(Timing *timing, double seconds, double weight) {
    if (seconds <= 0)
        return;
    timing->count += weight;
    timing->sum += weight * log(seconds);
    timing->squares += weight * log(seconds) * log(seconds);
}

Timing *timings_new(const Rules *rules) {
    int steps = rules->steps;
    Timing *timings = g_new0(Timing, steps + 1);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree Timing *own = g_new0(Timing, steps + 1);
    for (int step = 0; step < steps; step++)
        g_hash_table_insert(by_name, task_graph_step(rules->reference.graph, step)->name,
                            &own[step]);
    for (SegmentRun run = {0}; segments_next_run(rules->sound, &run);) {
        const Timing *last = NULL;
        for (const Segment *row = run.rows; row < run.rows + run.count; row++) {
            Timing *each = g_hash_table_lookup(by_name, row->step);
            if (!each)
                continue;
            each->sum += row->end - row->start;
            each->count += each != last;
            last = each;
        }
        for (int step = 0; step < steps; step++) {
            timing_add(&timings[step], own[step].sum, 1);
            timings[step].once += own[step].count == 1;
            own[step] = (Timing){0};
        }
        timings[steps].count++;
    }
    return timings;
}

double timing_usual(Timing timing) {
    return timing.count > 0 ? exp(timing.sum / timing.count) : 0;
}

double timing_excess(Timing timing, double seconds, double rate) {
    if (timing.count < 1 || seconds <= 0)
        return 0;
    double middle = timing.sum / timing.count, sample = log1p(0.5 / (rate * exp(middle)));
    double variance = fmax(timing.squares - middle * timing.sum, 0) / fmax(timing.count - 1, 1) +
                      READING_ERROR * READING_ERROR + sample * sample;
    return (log(seconds) - middle) / sqrt(variance * (1 + 1 / timing.count));
}
