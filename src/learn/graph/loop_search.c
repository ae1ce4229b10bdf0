#include "learn/graph/loop_search.h"

#include "math/quantile.h"

/* The share of the recordings with its steps that must go through a loop again at once. Guesses
 * go back and forth by themselves, so a recording of those counts for less. */
static const double REPEATING = 1.0 / 3, GUESSED = 0.7;
/* And two guessed repetitions differ in length by this factor at most. */
static const double UNEVEN = 2;
/* Two repetitions are in a row when the loop's steps have this share of the steps' time from the
 * start of one to the end of the other. */
static const double IN_A_ROW = 0.75;
/* A pause often parts a guess in two, and a user may label a step piece by piece. So a lone step
 * is a loop only from this count, unless the user has set its repetitions apart. */
enum { LEAST_OF_PIECES = 3 };
/* Tukey's, in distances between the quartiles. */
static const double FENCE = 1.5;

typedef struct {
    Loop loop;
    int gain; /* the occurrences that it explains as repetitions; 0 when it is no loop */
} Candidate;

static const Occurrence *occurrences_of(const GPtrArray *recordings, guint index, int *count) {
    const GArray *all = recordings->pdata[index];
    *count = (int)all->len;
    return (const Occurrence *)all->data;
}

static int compare_places(const void *a, const void *b, void *places) {
    int first = *(const int *)a, second = *(const int *)b;
    const double *place = places;
    return place[first] != place[second] ? (place[first] < place[second] ? -1 : 1) : first - second;
}

/* The step, and those that lie between most pairs of its successive occurrences, in their order. */
static Loop loop_through(const GPtrArray *recordings, int steps, int step) {
    g_autofree int *between = g_new0(int, steps), *last_seen = g_new0(int, steps);
    g_autofree double *places = g_new0(double, steps);
    int returns = 0;
    for (guint r = 0; r < recordings->len; r++) {
        int count = 0;
        const Occurrence *all = occurrences_of(recordings, r, &count);
        for (int end = 0, first = -1; end < count; end++) {
            if (all[end].step != step)
                continue;
            returns += first >= 0;
            for (int i = first + 1; first >= 0 && i < end; i++)
                if (last_seen[all[i].step] != returns) {
                    last_seen[all[i].step] = returns;
                    between[all[i].step]++;
                    places[all[i].step] += (double)(i - first) / (end - first);
                }
            first = end;
        }
    }
    Loop loop = loop_new();
    for (int other = 0; other < steps; other++)
        if (other == step || 2 * between[other] > returns) {
            places[other] /= MAX(between[other], 1);
            g_array_append_val(loop.steps, other);
        }
    g_array_sort_with_data(loop.steps, compare_places, places);
    return loop;
}

/* Turns the loop so that it starts where most recordings enter it. */
static void turn_to_entry(Loop *loop, const GPtrArray *recordings) {
    g_autofree int *entries = g_new0(int, loop_size(loop));
    for (guint r = 0; r < recordings->len; r++) {
        int count = 0, place = -1;
        const Occurrence *all = occurrences_of(recordings, r, &count);
        for (int i = 0; i < count && place < 0; i++)
            place = loop_place(loop, all[i].step);
        if (place >= 0)
            entries[place]++;
    }
    int entry = 0;
    for (int place = 1; place < loop_size(loop); place++)
        entry = entries[place] > entries[entry] ? place : entry;
    while (entry-- > 0) {
        int step = loop_step(loop, 0);
        g_array_append_val(loop->steps, step);
        g_array_remove_index(loop->steps, 0);
    }
}

static bool in_a_row(const Loop *loop, const Occurrence *all, Repetition one, Repetition next) {
    double own = 0, total = 0, ratio = (one.end - one.start) / (next.end - next.start);
    if (all[next.first].guess && (ratio > UNEVEN || ratio < 1 / UNEVEN))
        return false;
    for (int i = one.first; i <= next.last; i++) {
        total += all[i].end - all[i].start;
        own += loop_place(loop, all[i].step) >= 0 ? all[i].end - all[i].start : 0;
    }
    return own >= IN_A_ROW * total;
}

/* What one recording says of a loop. */
typedef struct {
    int count, in_a_row;
    bool guess, touching;
} Showing;

static Showing showing_of(const Loop *loop, const GArray *occurrences) {
    const Occurrence *all = (const Occurrence *)occurrences->data;
    g_autoptr(GArray) found = loop_repetitions_new(loop, occurrences);
    const Repetition *each = (const Repetition *)found->data;
    Showing showing = {(int)found->len};
    for (int i = 1; i < showing.count; i++) {
        showing.in_a_row += in_a_row(loop, all, each[i - 1], each[i]);
        showing.touching |= each[i].start < each[i - 1].end + TOUCHING;
    }
    for (guint i = 0; i < occurrences->len; i++)
        showing.guess |= all[i].guess && loop_place(loop, all[i].step) >= 0;
    return showing;
}

/* A guessed count that lies far from the others is more likely wrong than allowed. */
static void set_counts(Loop *loop, const Showing *showings, int count) {
    g_autofree double *sorted = g_new(double, count);
    for (int i = 0; i < count; i++)
        sorted[i] = showings[i].count;
    sort_doubles(sorted, count);
    double low = quantile_of_sorted(sorted, count, 0.25),
           high = quantile_of_sorted(sorted, count, 0.75), reach = FENCE * (high - low);
    loop->least = G_MAXINT;
    for (const Showing *each = showings; each < showings + count; each++)
        if (!each->guess || (each->count >= low - reach && each->count <= high + reach)) {
            loop->least = MIN(loop->least, each->count);
            loop->most = MAX(loop->most, each->count);
        }
}

static Candidate candidate_through(const GPtrArray *recordings, int steps, int step) {
    Candidate candidate = {loop_through(recordings, steps, step)};
    Loop *loop = &candidate.loop;
    turn_to_entry(loop, recordings);
    g_autofree Showing *showings = g_new(Showing, recordings->len + 1);
    int having = 0, repeating = 0, again = 0, at_once = 0;
    double support = 0;
    for (guint r = 0; r < recordings->len; r++) {
        Showing showing = showing_of(loop, recordings->pdata[r]);
        if (showing.count == 0)
            continue;
        showings[having++] = showing;
        bool pieces = loop_size(loop) == 1 && (showing.guess || showing.touching);
        bool repeats = showing.in_a_row + 1 >= (pieces ? LEAST_OF_PIECES : 2);
        repeating += repeats;
        support += !repeats ? 0 : showing.guess ? GUESSED : 1;
        again += showing.count - 1;
        at_once += showing.in_a_row;
    }
    if (repeating < MIN(2, MAX((int)recordings->len - 1, 1)) || support < REPEATING * having ||
        2 * at_once <= again)
        return candidate;
    set_counts(loop, showings, having);
    candidate.gain = loop->most > 1 ? at_once * loop_size(loop) : 0;
    return candidate;
}

static bool is_free(const TaskGraph *graph, const Loop *loop) {
    for (int place = 0; place < loop_size(loop); place++)
        if (task_graph_loop_of(graph, loop_step(loop, place)) >= 0)
            return false;
    return true;
}

static int compare_gains(const void *a, const void *b) {
    return ((const Candidate *)b)->gain - ((const Candidate *)a)->gain;
}

static int compare_entries(const void *a, const void *b) {
    return loop_step(a, 0) - loop_step(b, 0);
}

void loops_find(TaskGraph *graph, const Segments *segments) {
    int steps = task_graph_size(graph);
    g_autoptr(GPtrArray) recordings = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (SegmentRun run = {0}; segments_next_run(segments, &run);)
        g_ptr_array_add(recordings, occurrences_new(graph, run));
    g_autoptr(GArray) candidates = g_array_new(false, false, sizeof(Candidate));
    for (int step = 0; step < steps; step++) {
        Candidate candidate = candidate_through(recordings, steps, step);
        g_array_append_val(candidates, candidate);
    }
    g_array_sort(candidates, compare_gains);
    g_array_set_size(graph->loops, 0);
    for (int i = 0; i < steps; i++) {
        Candidate *candidate = &g_array_index(candidates, Candidate, i);
        if (candidate->gain > 0 && is_free(graph, &candidate->loop))
            task_graph_add_loop(graph, &candidate->loop);
        loop_clear(&candidate->loop);
    }
    g_array_sort(graph->loops, compare_entries);
}
