/* An answer puts right the stretch that it falls in, and teaches its step. So the question is the
 * middle of the stretch with the most time that is expected to be wrong, and a step that has been
 * asked about counts for less. */
#include "review/questions.h"

/* Each question about a step divides the worth of the next by 1 + this times their number. */
static const double ASKED_ALREADY = 0.5;

typedef struct {
    int recording; /* among the reference's */
    double time;
    int guess;      /* a step, or ROW_BACKGROUND */
    double seconds; /* around that time that are expected to be wrong */
} Question;

typedef struct {
    GArray *candidates; /* of Question */
    const Recording *recording;
    int index;
    SegmentRun marks;
} Asking;

/* Of a guess with marks in it, the longest part that is far from them. */
static void add_candidate(Asking *asking, double start, double end, int step, double confidence) {
    double from = start, to = start, best_from = start;
    bool marked = false;
    for (int i = 0; i <= asking->marks.count; i++) {
        double time = i < asking->marks.count ? asking->marks.rows[i].start : end;
        if (i < asking->marks.count && (time < start || time >= end))
            continue;
        marked |= i < asking->marks.count;
        if (time - from > to - best_from) {
            best_from = from;
            to = time;
        }
        from = time;
    }
    const Recording *recording = asking->recording;
    int row = recording_row(recording, (best_from + to) / 2);
    double time = (recording_time(recording, row) + recording_time(recording, row + 1)) / 2;
    Question question = {asking->index, time, step, (to - best_from) * (1 - confidence)};
    if ((to - best_from) * recording->rate >= (marked ? 3 : 0.99) && question.seconds > 0)
        g_array_append_val(asking->candidates, question);
}

/* Guessed background has no row, so it is taken to be as sure as the guesses around it. */
static void add_recording(Asking *asking, SegmentRun run, const TaskGraph *graph) {
    double covered = asking->recording->start, before = NAN;
    for (int i = 0; run.count > 0 && i <= run.count; i++) {
        const Segment *row = i < run.count ? &run.rows[i] : NULL;
        double next = row ? row->start : asking->recording->end;
        double around = fmin(before, row ? row->confidence : NAN);
        if (next > covered && !isnan(around))
            add_candidate(asking, covered, next, ROW_BACKGROUND, around);
        if (!row)
            break;
        int step = task_graph_find(graph, row->step);
        if (segment_is_guess(row))
            add_candidate(asking, row->start, row->end, step < 0 ? ROW_BACKGROUND : step,
                          row->confidence);
        covered = fmax(covered, row->end);
        before = row->confidence;
    }
}

static json_t *question_to_json(Question question, Reference reference) {
    return json_pack(
        "{ss so ss}", "recording", recordings_at(reference.recordings, question.recording)->name,
        "time", json_rounded(question.time, 3), "guess",
        question.guess < 0 ? BACKGROUND : task_graph_step(reference.graph, question.guess)->name);
}

json_t *questions_new(Reference reference, const Segments *marks, int top) {
    g_autoptr(GArray) candidates = g_array_new(false, false, sizeof(Question));
    g_autoptr(GHashTable) segments_by = segments_index_new(reference.segments);
    g_autoptr(GHashTable) marks_by = segments_index_new(marks);
    for (int i = 0; i < (int)reference.recordings->len; i++) {
        const Recording *recording = recordings_at(reference.recordings, i);
        Asking asking = {candidates, recording, i, segments_indexed(marks_by, recording->name)};
        add_recording(&asking, segments_indexed(segments_by, recording->name), reference.graph);
    }
    json_t *questions = json_array();
    g_autofree int *asked = g_new0(int, task_graph_size(reference.graph) + 1);
    while ((int)json_array_size(questions) < top && candidates->len > 0) {
        const Question *each = (const Question *)candidates->data;
        guint best = 0;
        double most = 0;
        for (guint i = 0; i < candidates->len; i++) {
            double worth = each[i].seconds / (1 + ASKED_ALREADY * asked[each[i].guess + 1]);
            best = worth > most ? i : best;
            most = fmax(most, worth);
        }
        asked[each[best].guess + 1]++;
        json_array_append_new(questions, question_to_json(each[best], reference));
        g_array_remove_index_fast(candidates, best);
    }
    return questions;
}

double expected_share_right(const Segments *segments) {
    double right = 0, all = 0;
    for (const Segment *row = segments->rows; row < segments->rows + segments->count; row++)
        if (!segment_is_background(row)) {
            right += (row->end - row->start) * (segment_is_guess(row) ? row->confidence : 1);
            all += row->end - row->start;
        }
    return all > 0 ? right / all : NAN;
}
