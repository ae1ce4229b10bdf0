/* The path through a lattice that gains most, by dynamic programming. */
#include "math/lattice_index.h"

#include <math.h>

typedef struct {
    double total;
    int from;
} Entry;

/* The best way into a node from the totals of the position before, which start with OUTSIDE's. */
static Entry best_entry(const Index *index, int node, const double *totals, float link_scale) {
    Entry best = {node < index->count ? totals[node + 1] : -INFINITY, node};
    for (int i = index->first_in[node]; i < index->first_in[node + 1]; i++) {
        Link link = index->links[index->in[i]];
        double total = totals[link.from + 1] + link_scale * link.weight;
        best = total > best.total ? (Entry){total, link.from} : best;
    }
    return best;
}

/* Most nodes are best entered from one of the few that lead. */
typedef struct {
    Index out; /* of the links turned round */
    float link_scale;
    double most, span; /* of the scaled weights */
    Entry *entries;    /* for each node, from those within `span` of the lead */
} Leaders;

/* Fills the entries, and returns the total that an entry from any other node stays below. */
static double enter_from_leaders(const Leaders *leaders, const double *totals) {
    const Index *out = &leaders->out;
    double top = -INFINITY;
    for (int n = 0; n < out->count; n++) {
        leaders->entries[n] = (Entry){totals[n + 1], n};
        top = MAX(top, totals[n + 1]);
    }
    for (int n = 0; n < out->count; n++)
        for (int i = out->first_in[n];
             totals[n + 1] > top - leaders->span && i < out->first_in[n + 1]; i++) {
            Link link = out->links[out->in[i]];
            double total = totals[n + 1] + leaders->link_scale * link.weight;
            if (link.from != OUTSIDE && total > leaders->entries[link.from].total)
                leaders->entries[link.from] = (Entry){total, n};
        }
    return top - leaders->span + leaders->most;
}

static void leaders_clear(Leaders *leaders) {
    g_free((Link *)leaders->out.links);
    index_clear(&leaders->out);
    g_free(leaders->entries);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Leaders, leaders_clear)

static Leaders leaders_of(Lattice lattice, float link_scale) {
    double least = INFINITY, most = -INFINITY;
    lattice.links = g_array_copy(lattice.links);
    for (guint i = 0; i < lattice.links->len; i++) {
        Link *link = &g_array_index(lattice.links, Link, i);
        *link = (Link){link->to, link->from, link->weight};
        least = fmin(least, link_scale * link->weight);
        most = fmax(most, link_scale * link->weight);
    }
    Leaders leaders = {index_of(lattice), link_scale, most, most - least + 1e-6,
                       g_new0(Entry, lattice.nodes->len)};
    g_array_free(lattice.links, false);
    return leaders;
}

bool lattice_best_labels(Lattice lattice, Matrix gain, float link_scale, const int *pinned,
                         int *labels, GError **error) {
    g_auto(Index) index = index_of(lattice);
    g_auto(Leaders) leaders = leaders_of(lattice, link_scale);
    g_autofree int *source = alloc_new(int, index.offset[index.count], error);
    g_autofree double *both = g_new0(double, 2 * (index.count + 1));
    if (!source)
        return false;
    double *totals = both, *next = both + index.count + 1;
    for (int n = 0; n < index.count; n++)
        totals[n + 1] = -INFINITY;
    for (int t = 0; t < gain.rows; t++) {
        double bar = enter_from_leaders(&leaders, totals);
        next[0] = -INFINITY;
        for (int n = 0; n < index.count; n++) {
            Node node = index.nodes[n];
            next[n + 1] = -INFINITY;
            if (t < node.first || t >= node.end ||
                (pinned[t] != NO_LABEL && pinned[t] != node.label))
                continue;
            Entry entry = leaders.entries[n].total > bar
                              ? leaders.entries[n]
                              : best_entry(&index, n, totals, link_scale);
            next[n + 1] = matrix_row(gain, t)[node.label] + entry.total;
            source[place(&index, n, t)] = entry.from;
        }
        double *swap = totals;
        totals = next;
        next = swap;
    }
    int node = best_entry(&index, index.count, totals, link_scale).from;
    for (int t = gain.rows - 1; t >= 0; t--) {
        labels[t] = index.nodes[node].label;
        node = source[place(&index, node, t)];
    }
    return true;
}
