#include "learn/loops/lone.h"

#include "learn/loops/recurrence.h"
#include "math/quantile.h"

/* What comes again sooner than this share of the user's usual row is a movement within the step. */
static const double SHORTEST = 0.4;

/* 0 without any row of the user's. */
static double usual_length(const Segments *examples, const char *step) {
    g_autofree double *lengths = g_new(double, examples->count + 1);
    int count = 0;
    for (const Segment *row = examples->rows; row < examples->rows + examples->count; row++)
        if (!segment_is_guess(row) && g_str_equal(row->step, step))
            lengths[count++] = row->end - row->start;
    return count ? median_of(lengths, count) : 0;
}

/* The guess keeps its first part, and the others are appended. */
static bool cut_guess(Segments *segments, int index, const Recording *recording, double usual,
                      GError **error) {
    Segment rest = segments->rows[index];
    int first = 0, end = 0;
    recording_rows(recording, rest.start, rest.end, &first, &end);
    for (RepeatKind kind = 0; kind <= REPEATS_LOOSELY && end > first; kind++) {
        g_autoptr(GPtrArray) found =
            recurrences_new(matrix_rows(recording->features, first, end - first), kind, error);
        if (!found)
            return false;
        const GArray *starts = found->len ? found->pdata[0] : NULL;
        const int *at = starts ? (const int *)starts->data : NULL;
        int count = starts ? (int)starts->len - 1 : 0;
        if (!starts || at[count] - at[0] < SHORTEST * usual * recording->rate * count)
            continue;
        rest.notes = NULL;
        for (int i = 1; i < count; i++) {
            rest.start = round(1000 * recording_time(recording, first + at[i])) / 1000;
            segments->rows[i == 1 ? index : segments->count - 1].end = rest.start;
            if (!segments_add(segments, rest, error))
                return false;
        }
        break;
    }
    return true;
}

bool lone_loops_cut(Segments *segments, const GPtrArray *recordings, const TaskGraph *graph,
                    const Segments *examples, GError **error) {
    int count = segments->count;
    for (int i = 0; i < task_graph_loops(graph); i++) {
        const Loop *loop = task_graph_loop(graph, i);
        const char *step = task_graph_step(graph, loop_step(loop, 0))->name;
        double usual = loop_size(loop) == 1 ? usual_length(examples, step) : 0;
        for (int index = 0; usual > 0 && index < count; index++) {
            const Segment *row = &segments->rows[index];
            int own = segment_is_guess(row) && g_str_equal(row->step, step)
                          ? recordings_index(recordings, row->recording)
                          : -1;
            if (own >= 0 &&
                !cut_guess(segments, index, recordings_at(recordings, own), usual, error))
                return false;
        }
    }
    if (segments->count > count)
        segments_sort(segments);
    return true;
}
