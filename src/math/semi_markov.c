#include "math/semi_markov.h"

#include "math/lattice_index.h"
#include "math/vectorise.h"

#include <math.h>

static const float NEGLIGIBLE = 1e-5F;
/* Rows of terms are padded to this many, so that their loops have no scalar ends. */
enum { LANES = 8 };
typedef float Lanes __attribute__((vector_size(LANES * sizeof(float))));
/* With a link for one in this many pairs of nodes, the links are summed as a matrix of factors. A
 * sum below the second has lost terms to underflow, and is taken again in logarithms. */
enum { DENSE = 8 };
static const float LEAST_SUM = 1e-15F;
/* A source this far behind the best is passed over there, so the work seldom grows as the square.
 */
static const float LEAST_SHARE = 1e-7F;

static int padded(int count) {
    return (count + LANES - 1) / LANES * LANES;
}

typedef struct {
    Index index;
    SpanScores scores;
    int length;
    double *sums;      /* for each label, three running sums: see sum_scores */
    int *earliest;     /* for each label and end: the first start that its limit and pins allow */
    float *durations;  /* each label's, longest first, so that they run with the starts */
    float *inverses;   /* 2 / d, likewise */
    double *starting;  /* by place: the weight of all paths to a span that starts there */
    double *ending;    /* the same, to one that ends there */
    double *ended;     /* `ending` of every node at one position, after that of OUTSIDE */
    float *terms;      /* room for one sum */
    float *start_flow; /* by place: the posterior of a span starting there */
    float *end_flow;   /* of every node at one position */
    /* Empty unless the lattice is dense. A row is a link's source, OUTSIDE first. */
    Matrix factors, flows;
    float *shares,
        *entering; /* at one position: `ended` as factors, and their sum into each node */
} Trellis;

static void trellis_clear(Trellis *trellis) {
    index_clear(&trellis->index);
    g_free(trellis->sums);
    g_free(trellis->earliest);
    g_free(trellis->durations);
    g_free(trellis->inverses);
    g_free(trellis->starting);
    g_free(trellis->ending);
    g_free(trellis->ended);
    g_free(trellis->terms);
    g_free(trellis->start_flow);
    g_free(trellis->end_flow);
    matrix_clear(&trellis->factors);
    matrix_clear(&trellis->flows);
    g_free(trellis->shares);
    g_free(trellis->entering);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trellis, trellis_clear)

static double *sums_of(const Trellis *trellis, int label, int which) {
    return trellis->sums + (size_t)(3 * label + which) * (trellis->length + 1);
}

/* That of length d is at -d. */
static float *durations_of(const Trellis *trellis, int label) {
    int most = trellis->scores.duration.cols;
    return trellis->durations + (size_t)label * (most + LANES) + most;
}

/* With A and B the running sums of level and slope, and C the running integral of B, a span from s
 * to e sums to (A + B)[e] - (A - B)[s] - 2 (C[e] - C[s]) / (e - s). */
static void sum_scores(Trellis *trellis, int label) {
    SpanScores scores = trellis->scores;
    int longest = 0, most = scores.duration.cols, allowed_from = 0;
    const float *duration = matrix_row(scores.duration, label);
    while (longest < most && duration[longest] > -INFINITY)
        longest++;
    for (int d = 1 - LANES; d <= most; d++)
        durations_of(trellis, label)[-d] = d > 0 ? duration[d - 1] : -INFINITY;
    double level = 0, slope = 0, *integral = sums_of(trellis, label, 2);
    for (int t = 0; t < trellis->length; t++) {
        float here = matrix_row(scores.slope, t)[label];
        integral[t + 1] = integral[t] + slope + here / 2;
        level += matrix_row(scores.level, t)[label];
        slope += here;
        sums_of(trellis, label, 0)[t + 1] = level + slope;
        sums_of(trellis, label, 1)[t + 1] = level - slope;
        if (scores.pinned[t] != NO_LABEL && scores.pinned[t] != label)
            allowed_from = t + 1;
        trellis->earliest[(size_t)label * trellis->length + t] = MAX(allowed_from, t + 1 - longest);
    }
}

static bool prepare_factors(Trellis *trellis, int links, GError **error) {
    const Index *index = &trellis->index;
    int width = padded(index->count);
    trellis->shares = g_new0(float, index->count + 1);
    trellis->entering = g_new0(float, width);
    if ((int64_t)links * DENSE < (int64_t)index->count * index->count)
        return true;
    if (!matrix_alloc(&trellis->factors, index->count + 1, width, error) ||
        !matrix_alloc(&trellis->flows, index->count + 1, width, error))
        return false;
    for (const Link *link = index->links; link < index->links + links; link++)
        if (link->to != OUTSIDE)
            matrix_row(trellis->factors, link->from + 1)[link->to] += expf(link->weight);
    return true;
}

static bool trellis_prepare(Trellis *trellis, int links, GError **error) {
    int labels = trellis->scores.level.cols, most = trellis->scores.duration.cols;
    size_t places = trellis->index.offset[trellis->index.count], length = (size_t)trellis->length;
    if (!(trellis->sums = alloc_new(double, 3 * labels * (length + 1) + LANES, error)) ||
        !(trellis->earliest = alloc_new(int, labels *length, error)) ||
        !(trellis->starting = alloc_new(double, places + LANES, error)) ||
        !(trellis->ending = alloc_new(double, places, error)) ||
        !(trellis->start_flow = alloc_new(float, places, error)))
        return false;
    trellis->durations = g_new(float, (size_t)labels *(most + LANES));
    trellis->inverses = g_new0(float, most + LANES);
    trellis->ended = g_new(double, trellis->index.count + 1);
    trellis->end_flow = g_new(float, trellis->index.count + 1);
    trellis->terms = g_new(float, MAX(most, links) + LANES);
    for (int d = 1; d <= most; d++)
        trellis->inverses[most - d] = 2 / (float)d;
    for (int label = 0; label < labels; label++)
        sum_scores(trellis, label);
    return prepare_factors(trellis, links, error);
}

/* Fills terms with the weight of the paths through each span of a node that ends at `end`, less
 * `base`. Returns how many there are; the last has length 1. */
ALSO_FOR_AVX2 static int weigh_spans(const Trellis *trellis, int node, int end, double base) {
    Node at = trellis->index.nodes[node];
    int first = MAX(trellis->earliest[(size_t)at.label * trellis->length + end - 1], at.first);
    int count = end - first, most = trellis->scores.duration.cols;
    const double *starting = trellis->starting + place(&trellis->index, node, first);
    const double *before = sums_of(trellis, at.label, 1) + first;
    const double *integral = sums_of(trellis, at.label, 2) + first;
    const float *duration = durations_of(trellis, at.label) - count;
    const float *inverse = trellis->inverses + most - count;
    double after = sums_of(trellis, at.label, 0)[end] - base, last = integral[count];
    float *terms = trellis->terms;
    for (int block = 0; block < count; block += LANES)
#pragma omp simd
        for (int i = block; i < block + LANES; i++)
            terms[i] = (float)(starting[i] - before[i] + after) -
                       (float)(last - integral[i]) * inverse[i] + duration[i];
    return count;
}

static inline float sum_of_lanes(const float *lanes) {
    return ((lanes[0] + lanes[4]) + (lanes[2] + lanes[6])) +
           ((lanes[1] + lanes[5]) + (lanes[3] + lanes[7]));
}

/* The terms are padded with -INFINITY. */
ALSO_FOR_AVX2 static float log_sum(const float *terms, int count) {
    float tops[LANES], sums[LANES] = {0};
    if (count <= 0)
        return -INFINITY;
    memcpy(tops, terms, sizeof tops);
    for (const float *block = terms + LANES; block < terms + count; block += LANES)
#pragma omp simd
        for (int i = 0; i < LANES; i++)
            tops[i] = MAX(block[i], tops[i]);
    float top = MAX(MAX(MAX(tops[0], tops[4]), MAX(tops[2], tops[6])),
                    MAX(MAX(tops[1], tops[5]), MAX(tops[3], tops[7])));
    if (top == -INFINITY)
        return top;
    for (const float *block = terms; block < terms + count; block += LANES)
#pragma omp simd
        for (int i = 0; i < LANES; i++)
            sums[i] += exp_or_zero(block[i] - top);
    return top + logf(sum_of_lanes(sums));
}

/* Fills `ended` for a position, and returns its greatest value. */
static double gather_ends(const Trellis *trellis, int position) {
    const Index *index = &trellis->index;
    double top = trellis->ended[0] = position == 0 ? 0 : -INFINITY;
    for (int n = 0; n < index->count; n++) {
        bool within = position > index->nodes[n].first && position <= index->nodes[n].end;
        trellis->ended[n + 1] = within ? trellis->ending[place(index, n, position)] : -INFINITY;
        top = trellis->ended[n + 1] > top ? trellis->ended[n + 1] : top;
    }
    return top;
}

/* Fills terms with the weight of the paths through each link into a node, less `base`. */
static int weigh_links(const Trellis *trellis, int node, double base) {
    const Index *index = &trellis->index;
    int first = index->first_in[node], count = index->first_in[node + 1] - first;
    for (int i = 0; i < count; i++) {
        Link link = index->links[index->in[first + i]];
        trellis->terms[i] = (float)(trellis->ended[link.from + 1] - base) + link.weight;
    }
    for (int i = count; i < padded(count); i++)
        trellis->terms[i] = -INFINITY;
    return count;
}

/* Fills `shares` and `entering` from `ended`, relative to `base`. */
ALSO_FOR_AVX2 static void sum_factors(const Trellis *trellis, double base) {
    Matrix factors = trellis->factors;
    float *entering = trellis->entering;
#pragma omp simd
    for (int from = 0; from < factors.rows; from++)
        trellis->shares[from] = exp_or_zero((float)(trellis->ended[from] - base));
    memset(entering, 0, factors.cols * sizeof(float));
    for (int from = 0; from < factors.rows; from++) {
        const float *row = matrix_row(factors, from);
        float share = trellis->shares[from];
        for (int block = 0; share > LEAST_SHARE && block < factors.cols; block += LANES)
#pragma omp simd
            for (int i = block; i < block + LANES; i++)
                entering[i] += share * row[i];
    }
}

/* Sums are taken in floats, relative to the best weight at the position before. */
static double run_forward(const Trellis *trellis) {
    const Index *index = &trellis->index;
    double base = 0;
    for (int t = 0;; t++) {
        double top = gather_ends(trellis, t);
        base = top > -INFINITY ? top : base;
        if (t == trellis->length)
            return base + log_sum(trellis->terms, weigh_links(trellis, index->count, base));
        sum_factors(trellis, base);
        for (int n = 0; n < index->count; n++) {
            if (t < index->nodes[n].first || t >= index->nodes[n].end)
                continue;
            size_t at = place(index, n, t);
            trellis->starting[at] = base + trellis->scores.boundary[t] +
                                    (trellis->entering[n] > LEAST_SUM
                                         ? logf(trellis->entering[n])
                                         : log_sum(trellis->terms, weigh_links(trellis, n, base)));
            trellis->ending[at + 1] =
                base + log_sum(trellis->terms, weigh_spans(trellis, n, t + 1, base));
        }
    }
}

/* Turns terms, whose log_sum is `total`, into shares of a flow. */
ALSO_FOR_AVX2 static void share_out(float *terms, int count, float total, float flow) {
    for (float *block = terms; block < terms + count; block += LANES)
#pragma omp simd
        for (int i = 0; i < LANES; i++)
            block[i] = flow * exp_or_zero(block[i] - total);
}

static void flow_through_links(const Trellis *trellis, int node, float flow, double base,
                               float *uses) {
    const Index *index = &trellis->index;
    int count = weigh_links(trellis, node, base);
    share_out(trellis->terms, count, log_sum(trellis->terms, count), flow);
    for (int i = 0; i < count; i++) {
        int link = index->in[index->first_in[node] + i];
        uses[link] += trellis->terms[i];
        trellis->end_flow[index->links[link].from + 1] += trellis->terms[i];
    }
}

/* `entering` has each node's flow over its sum. */
ALSO_FOR_AVX2 static void flow_through_factors(const Trellis *trellis) {
    for (int from = 0; from < trellis->factors.rows; from++) {
        const float *factors = matrix_row(trellis->factors, from);
        float *flows = matrix_row(trellis->flows, from), share = trellis->shares[from];
        if (share <= LEAST_SHARE)
            continue;
        Lanes sum = {0}, part, row, flow;
        for (int block = 0; block < trellis->factors.cols; block += LANES) {
            memcpy(&part, trellis->entering + block, sizeof part);
            memcpy(&row, factors + block, sizeof row);
            memcpy(&flow, flows + block, sizeof flow);
            part *= share;
            sum += part * row;
            flow += part;
            memcpy(flows + block, &flow, sizeof flow);
        }
        trellis->end_flow[from] += sum_of_lanes((const float *)&sum);
    }
}

static void flow_into_starts(const Trellis *trellis, int t, double base, float *uses) {
    const Index *index = &trellis->index;
    sum_factors(trellis, base);
    for (int n = 0; n < index->count; n++) {
        bool within = t >= index->nodes[n].first && t < index->nodes[n].end;
        float flow = within ? trellis->start_flow[place(index, n, t)] : 0,
              sum = trellis->entering[n];
        trellis->entering[n] = flow > NEGLIGIBLE && sum > LEAST_SUM ? flow / sum : 0;
        if (flow > NEGLIGIBLE && sum <= LEAST_SUM)
            flow_through_links(trellis, n, flow, base, uses);
    }
    flow_through_factors(trellis);
}

/* The posterior flows back from the end, and divides as the forward weights did. */
static void run_backward(const Trellis *trellis, SpanVisitor visit, void *data, float *uses) {
    const Index *index = &trellis->index;
    for (int t = trellis->length; t >= 0; t--) {
        double base = gather_ends(trellis, t);
        memset(trellis->end_flow, 0, (index->count + 1) * sizeof(float));
        if (t == trellis->length)
            flow_through_links(trellis, index->count, 1, base, uses);
        else
            flow_into_starts(trellis, t, base, uses);
        for (int n = 0; n < index->count; n++) {
            if (trellis->end_flow[n + 1] <= NEGLIGIBLE)
                continue;
            int count = weigh_spans(trellis, n, t, trellis->ended[n + 1]);
            share_out(trellis->terms, count, 0, trellis->end_flow[n + 1]);
            float *start_flow = trellis->start_flow + place(index, n, t - count);
            for (int i = 0; i < count; i++) {
                start_flow[i] += trellis->terms[i];
                if (trellis->terms[i] > NEGLIGIBLE)
                    visit(data, index->nodes[n].label, t - count + i, t, trellis->terms[i]);
            }
        }
    }
}

bool semi_markov_posterior(Lattice lattice, SpanScores scores, SpanVisitor visit, void *data,
                           float *uses, double *total, GError **error) {
    g_auto(Trellis) trellis = {index_of(lattice), scores, scores.level.rows};
    if (!trellis_prepare(&trellis, (int)lattice.links->len, error))
        return false;
    memset(uses, 0, lattice.links->len * sizeof *uses);
    *total = run_forward(&trellis);
    if (*total > -INFINITY)
        run_backward(&trellis, visit, data, uses);
    for (guint i = 0; trellis.flows.data && i < lattice.links->len; i++) {
        Link link = trellis.index.links[i];
        if (link.to != OUTSIDE)
            uses[i] += expf(link.weight) * matrix_row(trellis.flows, link.from + 1)[link.to];
    }
    return true;
}
