#include "review/reference.h"

#include "math/quantile.h"

GArray *reference_sample(Reference reference, int most) {
    g_autoptr(GHashTable) segmented = g_hash_table_new(g_str_hash, g_str_equal);
    for (SegmentRun run = {0}; segments_next_run(reference.segments, &run);)
        g_hash_table_add(segmented, (char *)run.rows->recording);
    GArray *sample = g_array_new(false, false, sizeof(int));
    for (int i = 0; i < (int)reference.recordings->len; i++)
        if (g_hash_table_contains(segmented, recordings_at(reference.recordings, i)->name))
            g_array_append_val(sample, i);
    int *indexes = (int *)sample->data, count = (int)sample->len;
    for (int i = 0; count > most && i < most; i++)
        indexes[i] = indexes[(int64_t)i * count / most];
    return g_array_set_size(sample, MIN(count, most));
}

GArray *reference_times_of(Reference reference, int step) {
    const char *name = task_graph_step(reference.graph, step)->name;
    GArray *times = g_array_new(false, false, sizeof(double));
    for (SegmentRun run = {0}; segments_next_run(reference.segments, &run);) {
        double sum = 0;
        for (int i = 0; i < run.count; i++)
            if (g_str_equal(run.rows[i].step, name))
                sum += run.rows[i].end - run.rows[i].start;
        if (sum > 0)
            g_array_append_val(times, sum);
    }
    return times;
}

double *reference_step_times_new(Reference reference) {
    double *medians = g_new0(double, task_graph_size(reference.graph) + 1);
    for (int step = 0; step < task_graph_size(reference.graph); step++) {
        g_autoptr(GArray) times = reference_times_of(reference, step);
        if (times->len == 0)
            continue;
        medians[step] = median_of((double *)times->data, (int)times->len);
    }
    return medians;
}
