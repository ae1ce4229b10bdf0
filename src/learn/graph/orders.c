#include "learn/graph/orders.h"

#include <string.h>

/* A turn shorter than this share of the step's longest in the recording is a stray piece of it. */
static const double STRAY = 0.2;

/* A guess that only background parts from the last is the same turn; a user's row is a new one. */
static GArray *turns_new(SegmentRun run, GHashTable *indexes) {
    GArray *turns = g_array_new(false, false, sizeof(Turn));
    bool last_guessed = false;
    for (int i = 0; i < run.count; i++) {
        const Segment *row = &run.rows[i];
        Turn turn = {GPOINTER_TO_INT(g_hash_table_lookup(indexes, row->step)) - 1, row->start,
                     row->end};
        if (turn.step < 0)
            continue;
        Turn *last = turns->len ? &g_array_index(turns, Turn, turns->len - 1) : NULL;
        bool guessed = !isnan(row->confidence);
        if (last && last->step == turn.step &&
            (guessed || last_guessed || turn.start < last->end + TOUCHING))
            last->end = fmax(last->end, turn.end);
        else
            g_array_append_val(turns, turn);
        last_guessed = guessed;
    }
    return turns;
}

/* Drops stray pieces, and joins what they parted. longest has room for each step. */
static void drop_strays(GArray *turns, double *longest) {
    Turn *turn = (Turn *)turns->data;
    for (guint i = 0; i < turns->len; i++)
        longest[turn[i].step] = 0;
    for (guint i = 0; i < turns->len; i++)
        longest[turn[i].step] = fmax(longest[turn[i].step], turn[i].end - turn[i].start);
    guint kept = 0;
    bool after_stray = false;
    for (guint i = 0; i < turns->len; i++) {
        bool stray = turn[i].end - turn[i].start < STRAY * longest[turn[i].step];
        if (!stray && after_stray && kept && turn[kept - 1].step == turn[i].step)
            turn[kept - 1].end = fmax(turn[kept - 1].end, turn[i].end);
        else if (!stray)
            turn[kept++] = turn[i];
        after_stray = stray;
    }
    g_array_set_size(turns, kept);
}

static void count_turns(Orders *orders, int *times, int *repeating) {
    for (guint r = 0; r < orders->recordings->len; r++) {
        const GArray *turns = orders->recordings->pdata[r];
        memset(times, 0, orders->steps * sizeof *times);
        for (guint i = 0; i < turns->len; i++) {
            int step = g_array_index(turns, Turn, i).step;
            orders->having[step] += ++times[step] == 1;
            repeating[step] += times[step] == 2;
        }
    }
    for (int step = 0; step < orders->steps; step++)
        orders->repeats[step] = repeating[step] > RARE * orders->having[step];
}

/* For each step, the place of its first turn in the recording, or -1. Returns those turns. */
static GArray *first_turns_new(const GArray *turns, int steps, int *place) {
    GArray *firsts = g_array_new(false, false, sizeof(Turn));
    memset(place, -1, steps * sizeof *place);
    for (guint i = 0; i < turns->len; i++) {
        Turn turn = g_array_index(turns, Turn, i);
        if (place[turn.step] < 0) {
            place[turn.step] = (int)i;
            g_array_append_val(firsts, turn);
        }
    }
    return firsts;
}

/* A step done within another's time, as while something simmers, says nothing of their order. */
static void count_votes(Orders *orders, int *place) {
    memset(orders->votes, 0, (size_t)orders->steps * orders->steps * sizeof *orders->votes);
    for (guint r = 0; r < orders->recordings->len; r++) {
        g_autoptr(GArray) firsts =
            first_turns_new(orders->recordings->pdata[r], orders->steps, place);
        const Turn *turn = (const Turn *)firsts->data;
        for (guint i = 0; i < firsts->len; i++)
            for (guint j = i + 1; j < firsts->len; j++)
                orders->votes[turn[i].step * orders->steps + turn[j].step] +=
                    turn[j].start > turn[i].start && turn[j].end > turn[i].end;
    }
}

/* The votes for having the step at that place, among the other steps' turns. */
static int votes_at(const Orders *orders, const int *place, int step, int at) {
    int votes = 0;
    for (int other = 0; other < orders->steps; other++)
        if (other != step && place[other] >= 0)
            votes += place[other] < at ? orders_votes(orders, other, step)
                                       : orders_votes(orders, step, other);
    return votes;
}

/* A step that repeats counts where it is first done. Any other was done once, so the turn that
 * fits the other recordings best is the true one. */
static void keep_one_turn(const Orders *orders, GArray *turns, int *place) {
    g_array_unref(first_turns_new(turns, orders->steps, place));
    Turn *turn = (Turn *)turns->data;
    for (int i = 0; i < (int)turns->len; i++) {
        int step = turn[i].step;
        if (!orders->repeats[step] && place[step] != i &&
            votes_at(orders, place, step, i) > votes_at(orders, place, step, place[step]))
            place[step] = i;
    }
    guint kept = 0;
    for (int i = 0; i < (int)turns->len; i++)
        if (place[turn[i].step] == i)
            turn[kept++] = turn[i];
    g_array_set_size(turns, kept);
}

bool orders_allow(const Orders *orders, int before, int after) {
    int votes = orders_votes(orders, before, after), against = orders_votes(orders, after, before);
    /* Few recordings may have an exception or two, and many must have them rarely. */
    return votes >= MIN(2, MAX((int)orders->recordings->len, 1)) && votes > 3 * against &&
           against <= 1.5 + RARE * (votes + against);
}

/* By mean place in the recordings, except that a step waits for those that a rule could put
 * before it. */
static void find_usual_order(Orders *orders, double *mean, int *waiting) {
    int steps = orders->steps;
    for (int step = 0; step < steps; step++) {
        mean[step] = orders->having[step] ? 0 : 1;
        waiting[step] = 0;
        for (int other = 0; other < steps; other++)
            waiting[step] += orders_allow(orders, other, step);
    }
    for (guint r = 0; r < orders->recordings->len; r++) {
        const GArray *turns = orders->recordings->pdata[r];
        for (guint i = 0; i < turns->len; i++) {
            int step = g_array_index(turns, Turn, i).step;
            mean[step] += (i + 0.5) / turns->len / orders->having[step];
        }
    }
    for (int rank = 0; rank < steps; rank++) {
        int next = 0;
        for (int step = 1; step < steps; step++)
            if (waiting[step] < waiting[next] ||
                (waiting[step] == waiting[next] && mean[step] < mean[next] - 1e-9))
                next = step;
        orders->usual[rank] = next;
        waiting[next] = G_MAXINT;
        for (int step = 0; step < steps; step++)
            waiting[step] -= orders_allow(orders, next, step);
    }
}

bool orders_gather(Orders *orders, const TaskGraph *graph, const Segments *segments,
                   GError **error) {
    int steps = task_graph_size(graph);
    *orders = (Orders){steps,
                       g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
                       g_new0(int, steps + 1),
                       g_new0(bool, steps + 1),
                       alloc_new(int, (size_t)steps *steps, error),
                       g_new0(int, steps + 1)};
    if (!orders->votes)
        return false;
    g_autoptr(GHashTable) indexes = g_hash_table_new(g_str_hash, g_str_equal);
    for (int step = 0; step < steps; step++)
        g_hash_table_insert(indexes, task_graph_step(graph, step)->name, GINT_TO_POINTER(step + 1));
    g_autofree double *reals = g_new0(double, steps + 1);
    g_autofree int *scratch = g_new0(int, steps + 1), *repeating = g_new0(int, steps + 1);
    for (SegmentRun run = {0}; segments_next_run(segments, &run);) {
        g_autoptr(GArray) turns = turns_new(run, indexes);
        drop_strays(turns, reals);
        if (turns->len > 0)
            g_ptr_array_add(orders->recordings, g_steal_pointer(&turns));
    }
    count_turns(orders, scratch, repeating);
    count_votes(orders, scratch);
    for (guint r = 0; r < orders->recordings->len; r++)
        keep_one_turn(orders, orders->recordings->pdata[r], scratch);
    count_votes(orders, scratch);
    find_usual_order(orders, reals, scratch);
    return true;
}

void orders_clear(Orders *orders) {
    g_clear_pointer(&orders->recordings, g_ptr_array_unref);
    g_clear_pointer(&orders->having, g_free);
    g_clear_pointer(&orders->repeats, g_free);
    g_clear_pointer(&orders->votes, g_free);
    g_clear_pointer(&orders->usual, g_free);
}
