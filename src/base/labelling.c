#include "base/labelling.h"

bool labelling_from_segments(Labelling *labelling, const Recording *recording, SegmentRun run,
                             const TaskGraph *graph, int gap, GError **error) {
    if (!labelling_alloc(labelling, recording->features.rows, error))
        return false;
    for (int row = 0; row < labelling->rows; row++)
        labelling->step[row] = gap;
    int covered = 0;
    for (const Segment *segment = run.rows; run.count-- > 0; segment++) {
        int step = task_graph_find(graph, segment->step), first = 0, end = 0;
        if (step < 0)
            step = segment_is_background(segment) ? ROW_BACKGROUND : gap;
        recording_rows(recording, segment->start, segment->end, &first, &end);
        for (int row = MAX(first, covered); row < end; row++) {
            labelling->step[row] = step;
            labelling->confidence[row] =
                isnan(segment->confidence) ? 1 : (float)segment->confidence;
        }
        covered = MAX(covered, end);
    }
    return true;
}

/* As files hold them, so that segments are the same before they are saved and after. */
static double to_milliseconds(double seconds) {
    return round(seconds * 1000) / 1000;
}

bool labelling_to_segments(const Labelling *labelling, const Recording *recording,
                           const TaskGraph *graph, Segments *segments, GError **error) {
    for (int first = 0, end = 0; first < labelling->rows; first = end) {
        int step = labelling->step[first];
        double sum = 0;
        for (; end < labelling->rows && labelling->step[end] == step; end++)
            sum += labelling->confidence[end];
        if (step < 0)
            continue;
        Segment segment = {recording->name, to_milliseconds(recording_time(recording, first)),
                           to_milliseconds(recording_time(recording, end)),
                           task_graph_step(graph, step)->name, sum / (end - first)};
        if (segment.end > segment.start && !segments_add(segments, segment, error))
            return false;
    }
    return true;
}

int labelling_run_end(const Labelling *labelling, int first) {
    int end = first;
    while (end < labelling->rows && labelling->step[end] == labelling->step[first])
        end++;
    return end;
}
