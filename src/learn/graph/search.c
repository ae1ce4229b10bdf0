/* Steps are numbered by their usual order here, so every edge goes from a lower to a higher one. */
#include "learn/graph/search.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* How likely a step is taken before its prerequisites, against one that is ready. More gives rules
 * that survive more exceptions, and turns habits into rules. */
static const double SLIP = 0.003;
/* What a fork or a loose end must add to the log likelihood: most steps feed exactly one other. */
static const double BRANCH_COST = 2;
/* The most that it may be for each recording, so that a few recordings can still show a fork. An
 * edge between two steps gains log 2 in each recording that has both. */
static const double BRANCH_COST_EACH = 0.3;
/* The search stops after looking at this many steps and edges, in about a second. */
static const double MOST_WORK = 1e8;

enum { BITS = 64 };

typedef struct {
    const Orders *orders;
    int steps, words; /* a set of steps takes that many words, and a graph a set for each step */
    int *rank;
    uint64_t *current, *current_ancestors, *trial, *ancestors, *best;
    double best_score, work;
    /* For scoring. */
    GArray *edges; /* the trial's, by their later step */
    int *successors, *place, *ready;
    double *change;
} Search;

static uint64_t *set_of(const Search *search, uint64_t *graph, int step) {
    return graph + (size_t)step * search->words;
}

static bool has(const uint64_t *set, int step) {
    return set[step / BITS] >> (step % BITS) & 1;
}

static void put(uint64_t *set, int step, bool in) {
    uint64_t bit = (uint64_t)1 << (step % BITS);
    set[step / BITS] = in ? set[step / BITS] | bit : set[step / BITS] & ~bit;
}

static void copy_graph(const Search *search, uint64_t *to, const uint64_t *from) {
    memcpy(to, from, (size_t)search->steps * search->words * sizeof *to);
}

static bool allowed(const Search *search, int before, int after) {
    return orders_allow(search->orders, search->orders->usual[before],
                        search->orders->usual[after]);
}

/* Drops the trial's edges that others imply, and lists the rest. */
static void reduce(Search *search) {
    g_array_set_size(search->edges, 0);
    for (int after = 0; after < search->steps; after++) {
        uint64_t *parents = set_of(search, search->trial, after),
                 *ancestors = set_of(search, search->ancestors, after);
        memset(ancestors, 0, search->words * sizeof *ancestors);
        for (int word = search->words - 1; word >= 0; word--) {
            uint64_t left = parents[word];
            for (parents[word] = 0; (left &= ~ancestors[word]);) {
                int before = word * BITS + BITS - 1 - __builtin_clzll(left);
                put(parents, before, true);
                put(ancestors, before, true);
                for (int i = 0; i <= word; i++)
                    ancestors[i] |= set_of(search, search->ancestors, before)[i];
                g_array_append_val(search->edges, ((Edge){before, after}));
            }
        }
    }
    search->work += (double)(search->steps + search->edges->len) * search->words;
}

/* From which place on each step has its prerequisites behind it. One that the recording leaves out
 * hands on its own, and so does one that is done within the step's own time. */
static void find_readiness(Search *search, const Turn *turn, int count) {
    int *place = search->place, *ready = search->ready;
    for (int step = 0; step < search->steps; step++) {
        place[step] = -1;
        ready[step] = 0;
    }
    for (int i = 0; i < count; i++)
        place[search->rank[turn[i].step]] = i;
    for (guint i = 0; i < search->edges->len; i++) {
        Edge edge = g_array_index(search->edges, Edge, i);
        int a = place[edge.before], b = place[edge.after];
        bool meanwhile = b >= 0 && a > b && turn[a].end <= turn[b].end;
        ready[edge.after] = MAX(ready[edge.after], MAX(ready[edge.before], meanwhile ? 0 : a + 1));
    }
}

/* Each next step is drawn from those left, with weight 1 if it is ready and SLIP if not. */
static double log_likelihood(Search *search, const Turn *turn, int count) {
    find_readiness(search, turn, count);
    double *change = search->change; /* of the sum of the weights, from one place to the next */
    memset(change, 0, (count + 1) * sizeof *change);
    double sum = 0;
    for (int i = 0; i < count; i++) {
        int ready = search->ready[search->rank[turn[i].step]];
        change[0] += SLIP;
        change[ready] += ready <= i ? 1 - SLIP : 0;
        change[i + 1] -= ready <= i ? 1 : SLIP;
        sum += ready <= i ? 0 : log(SLIP);
    }
    double total = 0;
    for (int i = 0; i < count; i++) {
        total += change[i];
        sum -= log(total);
    }
    search->work += search->steps + search->edges->len;
    return sum;
}

static double score(Search *search) {
    const GPtrArray *recordings = search->orders->recordings;
    double sum = 0, cost = fmin(BRANCH_COST, BRANCH_COST_EACH * recordings->len);
    memset(search->successors, 0, search->steps * sizeof *search->successors);
    for (guint i = 0; i < search->edges->len; i++)
        search->successors[g_array_index(search->edges, Edge, i).before]++;
    for (int step = 0; step < search->steps; step++)
        sum -= cost * abs(search->successors[step] - 1);
    for (guint r = 0; r < recordings->len; r++) {
        const GArray *turns = recordings->pdata[r];
        sum += log_likelihood(search, (const Turn *)turns->data, (int)turns->len);
    }
    return sum;
}

/* Keeps the trial if it is the best so far, and starts the next from the current graph. */
static void judge(Search *search) {
    reduce(search);
    bool supported = true;
    for (guint i = 0; supported && i < search->edges->len; i++) {
        Edge edge = g_array_index(search->edges, Edge, i);
        supported = allowed(search, edge.before, edge.after);
    }
    double value = supported ? score(search) : -INFINITY;
    if (value > search->best_score + 1e-6) {
        search->best_score = value;
        copy_graph(search, search->best, search->trial);
    }
    copy_graph(search, search->trial, search->current);
}

/* Frees the two steps of each other, and keeps all else that the edge implied. */
static void part(Search *search, int before, int after) {
    put(set_of(search, search->trial, after), before, false);
    for (int i = 0; i < search->words; i++)
        set_of(search, search->trial, after)[i] |= set_of(search, search->current, before)[i];
    for (int later = after + 1; later < search->steps; later++)
        if (has(set_of(search, search->current, later), after))
            put(set_of(search, search->trial, later), before, true);
}

static void try_changes(Search *search, int before, int after) {
    uint64_t *parents = set_of(search, search->trial, after);
    if (has(parents, before)) {
        put(parents, before, false);
        judge(search);
        part(search, before, after);
        judge(search);
    } else if (!has(set_of(search, search->current_ancestors, after), before) &&
               allowed(search, before, after)) {
        put(parents, before, true);
        judge(search);
    }
}

static void adopt_best(Search *search) {
    copy_graph(search, search->current, search->best);
    copy_graph(search, search->trial, search->best);
    reduce(search);
    copy_graph(search, search->current_ancestors, search->ancestors);
}

/* From the orders that are hardly ever broken, makes the best single change until none helps. */
static void climb(Search *search) {
    const Orders *orders = search->orders;
    for (int after = 0; after < search->steps; after++)
        for (int before = 0; before < after; before++) {
            int a = orders->usual[before], b = orders->usual[after],
                against = orders_votes(orders, b, a);
            put(set_of(search, search->trial, after), before,
                allowed(search, before, after) &&
                    against <= RARE / 2 * (against + orders_votes(orders, a, b)));
        }
    search->best_score = -INFINITY;
    judge(search);
    for (double last = -INFINITY; search->best_score > last;) {
        last = search->best_score;
        adopt_best(search);
        for (int after = 0; after < search->steps; after++)
            for (int before = 0; before < after && search->work < MOST_WORK; before++)
                try_changes(search, before, after);
    }
    adopt_best(search);
}

static int compare_edges(const void *left, const void *right) {
    const Edge *a = left, *b = right;
    return a->before != b->before ? a->before - b->before : a->after - b->after;
}

bool prerequisites_find(const Orders *orders, GArray *edges, GError **error) {
    int steps = orders->steps, words = steps / BITS + 1;
    size_t size = (size_t)steps * words, room = (size_t)steps + 1;
    g_autofree uint64_t *graphs = alloc_new(uint64_t, 5 * size, error);
    if (!graphs)
        return false;
    g_autofree int *counts = g_new0(int, 4 * room);
    g_autofree double *change = g_new0(double, room);
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(Edge));
    Search search = {
        .orders = orders,
        .steps = steps,
        .words = words,
        .edges = found,
        .change = change,
        .current = graphs,
        .current_ancestors = graphs + size,
        .trial = graphs + 2 * size,
        .ancestors = graphs + 3 * size,
        .best = graphs + 4 * size,
        .rank = counts,
        .successors = counts + room,
        .place = counts + 2 * room,
        .ready = counts + 3 * room,
    };
    for (int rank = 0; rank < steps; rank++)
        search.rank[orders->usual[rank]] = rank;
    climb(&search);
    g_array_sort(found, compare_edges);
    for (guint i = 0; i < found->len; i++) {
        Edge edge = g_array_index(found, Edge, i);
        g_array_append_val(edges, ((Edge){orders->usual[edge.before], orders->usual[edge.after]}));
    }
    return true;
}
