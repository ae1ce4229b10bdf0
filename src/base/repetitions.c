/* The occurrences are aligned with the loop's steps, written out any number of times. Each that is
 * matched earns its weight, and each repetition costs half of the loop's steps. */
#include "base/repetitions.h"

/* A guess has its full weight from this share of its step's usual length in the recording. */
static const double FULL_LENGTH = 0.5;
/* Half of the steps are not yet a repetition. */
static const double TIE = 1e-6;

GArray *occurrences_new(const TaskGraph *graph, SegmentRun run) {
    GArray *all = g_array_new(false, false, sizeof(Occurrence));
    bool last_guessed = false;
    for (const Segment *row = run.rows; run.count-- > 0; row++) {
        Occurrence next = {task_graph_find(graph, row->step), row->start, row->end,
                           segment_is_guess(row)};
        Occurrence *last = all->len ? &g_array_index(all, Occurrence, all->len - 1) : NULL;
        if (next.step < 0)
            continue;
        if (last && last->step == next.step && last_guessed != next.guess &&
            next.start < last->end + TOUCHING)
            *last = (Occurrence){next.step, last->start, fmax(last->end, next.end), false};
        else
            g_array_append_val(all, next);
        last_guessed = next.guess;
    }
    return all;
}

/* The best alignment that ends with a match of one occurrence. */
typedef struct {
    int place; /* in the loop, or -1 */
    double score;
    int before;  /* the match before it, or -1 */
    bool starts; /* a repetition */
} Match;

/* A step's usual length is that of the occurrence which a moment of it lies in, on average. */
static void weigh(const Loop *loop, const Occurrence *all, int count, Match *matches) {
    g_autofree double *sums = g_new0(double, 2 * (size_t)loop_size(loop));
    double *squares = sums + loop_size(loop);
    for (int i = 0; i < count; i++) {
        int place = matches[i].place = loop_place(loop, all[i].step);
        if (place >= 0) {
            sums[place] += all[i].end - all[i].start;
            squares[place] += (all[i].end - all[i].start) * (all[i].end - all[i].start);
        }
    }
    for (int i = 0; i < count; i++) {
        int place = matches[i].place;
        matches[i].score =
            place >= 0 && all[i].guess && squares[place] > 0
                ? fmin((all[i].end - all[i].start) * sums[place] / squares[place] / FULL_LENGTH, 1)
                : 1;
    }
}

/* Returns the last match of the best alignment, or -1. */
static int align(const Loop *loop, Match *matches, int count) {
    int size = loop_size(loop), best = -1;
    g_autofree int *best_at = g_new(int, size);
    for (int place = 0; place < size; place++)
        best_at[place] = -1;
    for (int i = 0; i < count; i++) {
        Match *match = &matches[i];
        if (match->place < 0)
            continue;
        match->before = best >= 0 && matches[best].score > 0 ? best : -1;
        match->starts = true;
        double earlier = (match->before >= 0 ? matches[best].score : 0) - size / 2.0 - TIE;
        for (int place = 0; place < match->place; place++)
            if (best_at[place] >= 0 && matches[best_at[place]].score >= earlier) {
                earlier = matches[best_at[place]].score;
                *match = (Match){match->place, match->score, best_at[place], false};
            }
        match->score += earlier;
        int *rival = &best_at[match->place];
        *rival = *rival < 0 || match->score >= matches[*rival].score ? i : *rival;
        best = best < 0 || match->score > matches[best].score ? i : best;
    }
    return best;
}

GArray *loop_repetitions_new(const Loop *loop, const GArray *occurrences) {
    const Occurrence *all = (const Occurrence *)occurrences->data;
    int count = (int)occurrences->len, found = 0;
    g_autofree Match *matches = g_new0(Match, count + 1);
    weigh(loop, all, count, matches);
    int best = align(loop, matches, count);
    for (int i = best; i >= 0; i = matches[i].before)
        found += matches[i].starts;
    GArray *repetitions = g_array_set_size(g_array_new(false, true, sizeof(Repetition)), found);
    for (int i = best, last = best; i >= 0; i = matches[i].before)
        if (matches[i].starts) {
            g_array_index(repetitions, Repetition, --found) =
                (Repetition){i, last, all[i].start, all[last].end};
            last = matches[i].before;
        }
    return repetitions;
}

int loop_count(const TaskGraph *graph, const Loop *loop, SegmentRun run) {
    g_autoptr(GArray) occurrences = occurrences_new(graph, run);
    g_autoptr(GArray) repetitions = loop_repetitions_new(loop, occurrences);
    return (int)repetitions->len;
}

static json_t *times_new(const GArray *repetitions) {
    json_t *times = json_array();
    for (guint i = 0; i < repetitions->len; i++) {
        Repetition each = g_array_index(repetitions, Repetition, i);
        json_array_append_new(
            times, json_pack("[oo]", json_rounded(each.start, 3), json_rounded(each.end, 3)));
    }
    return times;
}

json_t *loop_counts_to_json(const TaskGraph *graph, const Segments *segments) {
    json_t *list = json_array();
    for (SegmentRun run = {0}; task_graph_loops(graph) && segments_next_run(segments, &run);) {
        g_autoptr(GArray) occurrences = occurrences_new(graph, run);
        json_t *counts = json_array(), *times = json_array();
        for (int i = 0; i < task_graph_loops(graph); i++) {
            g_autoptr(GArray) found = loop_repetitions_new(task_graph_loop(graph, i), occurrences);
            json_array_append_new(counts, json_integer(found->len));
            json_array_append_new(times, times_new(found));
        }
        json_array_append_new(list, json_pack("{ss so so}", "recording", run.rows->recording,
                                              "counts", counts, "repetitions", times));
    }
    return list;
}
