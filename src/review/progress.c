#include "review/progress.h"

static const double ROUNDING = 5e-4; /* segments are timed to the millisecond */

void progress_at_times(Progress *progress, const double *times, int count, SegmentRun run,
                       const TaskGraph *graph, const double *usual) {
    int steps = task_graph_size(graph);
    g_autofree double *spent = g_new0(double, steps);
    for (int i = 0; i < run.count; i++)
        spent[task_graph_find(graph, run.rows[i].step)] += run.rows[i].end - run.rows[i].start;
    double whole = 1e-9, done = 0;
    for (int step = 0; step < steps; step++)
        whole += spent[step] > 0 || !task_graph_step(graph, step)->optional ? usual[step] : 0;

    int at = 0;
    for (int i = 0; i < run.count; i++) {
        Segment segment = run.rows[i];
        int step = task_graph_find(graph, segment.step);
        double worth = usual[step] * (segment.end - segment.start) / spent[step] / whole;
        for (; at < count && times[at] + ROUNDING < segment.start; at++)
            progress[at] = (Progress){NULL, done, NAN};
        int first = at;
        while (at < count && times[at] + ROUNDING < segment.end)
            at++;
        /* The first frame is at 0 and the last at 1, however few there are. */
        for (int frame = first; frame < at; frame++) {
            double span = times[at - 1] - times[first];
            double share = span > 0 ? (times[frame] - times[first]) / span : 1;
            progress[frame] = (Progress){segment.step, done + worth * share, share};
        }
        done += worth;
    }
    for (; at < count; at++)
        progress[at] = (Progress){NULL, done, NAN};
}
