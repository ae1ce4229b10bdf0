#include "model/lattices.h"

#include <math.h>

/* The probability that a segment goes on in another span. */
static const float GOES_ON = 0.02F;
/* A transcript's step lies within this many entries of its even place, which keeps the work for a
 * long one linear. */
enum { BAND = 64 };

typedef struct {
    Lattice lattice;
    int steps;
    float pause;
} Builder;

static Builder builder_of(const Dynamics *dynamics, const Cells *cells) {
    Builder builder = {
        {g_array_new(false, false, sizeof(Node)), g_array_new(false, false, sizeof(Link))},
        dynamics->steps,
        dynamics->pause};
    for (int t = 0; t < cells->values.rows && builder.pause == 0; t++)
        builder.pause = cells->pinned[t] == builder.steps ? GOES_ON : 0;
    return builder;
}

static void add_link(Builder builder, int from, int to, float weight) {
    Link link = {from, to, weight};
    if (weight > -INFINITY)
        g_array_append_val(builder.lattice.links, link);
}

static int add_node(Builder builder, int label, int first, int end) {
    Node node = {label, first, end};
    int index = (int)builder.lattice.nodes->len;
    g_array_append_val(builder.lattice.nodes, node);
    add_link(builder, index, index, logf(GOES_ON));
    return index;
}

static void add_pause(Builder builder, int first, int end) {
    int node = add_node(builder, builder.steps, first, builder.pause > 0 ? end : first);
    add_link(builder, node - 1, node, logf(builder.pause));
}

/* Straight on, and by way of the pause after `from`. */
static void add_transition(Builder builder, int from, int to, float weight) {
    if (from != to)
        add_link(builder, from, to, weight + log1pf(-builder.pause));
    add_link(builder, from + 1, to, weight);
}

Lattice lattice_any_order(const Dynamics *dynamics, const Cells *cells, float weight, bool cyclic) {
    Builder builder = builder_of(dynamics, cells);
    int steps = dynamics->steps, count = cells->values.rows;
    /* A step of which nothing is known would take whatever fits the others badly. */
    g_autofree bool *known = g_new0(bool, steps + 1);
    bool any = false;
    for (int step = 0; step < steps; step++)
        any |= known[step] = dynamics->durations[step].counted;
    for (int t = 0; t < count; t++)
        known[cells->pinned[t] == NO_LABEL ? steps : cells->pinned[t]] = true;
    add_pause(builder, 0, count);
    for (int step = 0; step < steps; step++) {
        add_node(builder, step, 0, known[step] || !any ? count : 0);
        add_pause(builder, 0, count);
    }
    const float *starts = matrix_row(dynamics->transitions, steps);
    for (int from = 0; from <= steps; from++)
        for (int to = 0; to <= steps; to++) {
            const float *row = matrix_row(dynamics->transitions, from);
            float log = !cyclic                        ? row[to]
                        : from == steps || to == steps ? 0
                                                       : fmaxf(row[to], row[steps] + starts[to]);
            add_transition(builder, from < steps ? 2 * from + 1 : OUTSIDE,
                           to < steps ? 2 * to + 1 : OUTSIDE, weight * log);
        }
    return builder.lattice;
}

/* Of Node: each run of pinned cells with one label. */
static GArray *pinned_runs_new(const Cells *cells) {
    GArray *runs = g_array_new(false, false, sizeof(Node));
    for (int first = 0, end = 0; first < cells->values.rows; first = end) {
        while (end < cells->values.rows && cells->pinned[end] == cells->pinned[first])
            end++;
        Node run = {cells->pinned[first], first, end};
        if (run.label != NO_LABEL)
            g_array_append_val(runs, run);
    }
    return runs;
}

Lattice lattice_in_order(const Dynamics *dynamics, const Cells *cells, const GArray *transcript) {
    Builder builder = builder_of(dynamics, cells);
    g_autoptr(GArray) pinned = pinned_runs_new(cells);
    const Node *runs = (const Node *)pinned->data;
    int count = (int)(transcript ? transcript->len : pinned->len);
    int64_t all = cells->values.rows;
    /* From first to end are the cells where entry i - 1 may give way to entry i. */
    for (int i = 0, before = 0; i <= count; i++) {
        int first = i == 0       ? 0
                    : transcript ? (int)(MAX(i - BAND, 0) * all / count)
                                 : runs[i - 1].end;
        int end = i == count   ? (int)all
                  : transcript ? (int)(MIN(i + BAND, count) * all / count)
                               : runs[i].first;
        if (i > 0)
            add_node(builder,
                     transcript
                         ? label_of_step(g_array_index(transcript, int, i - 1), builder.steps)
                         : runs[i - 1].label,
                     before, end);
        add_pause(builder, first, end);
        add_transition(builder, 2 * i - 1, i < count ? 2 * i + 1 : OUTSIDE, 0);
        before = first;
    }
    return builder.lattice;
}

void lattice_count(Tally tally, Lattice lattice, const float *uses, float weight) {
    const Node *nodes = (const Node *)lattice.nodes->data;
    int steps = tally.transitions.rows - 1;
    for (guint i = 0; i < lattice.links->len; i++) {
        Link link = g_array_index(lattice.links, Link, i);
        int from = link.from, next = link.to == OUTSIDE ? steps : nodes[link.to].label;
        if (link.from == link.to || (link.to != OUTSIDE && next == steps))
            continue;
        while (from != OUTSIDE && nodes[from].label == steps)
            from--;
        *tally.pauses += from != link.from ? weight * uses[i] : 0;
        matrix_row(tally.transitions, from == OUTSIDE ? steps : nodes[from].label)[next] +=
            weight * uses[i];
    }
}
