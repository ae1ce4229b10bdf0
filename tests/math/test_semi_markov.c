/* The semi-Markov posterior, against every path written out. */
#include "math/semi_markov.h"
#include "support/support.h"

#include <math.h>

enum { LENGTH = 7, LABELS = 3, NODES = 4, LONGEST = 4, MOST_LINKS = (NODES + 1) * (NODES + 1) };

typedef struct {
    double total;
    double spans[LABELS][LENGTH][LENGTH + 1], uses[MOST_LINKS];
} Sums;

typedef struct {
    Lattice lattice;
    SpanScores scores;
    float boundary[LENGTH];
    int pinned[LENGTH];
    Sums sums;
} Problem;

static void problem_clear(Problem *problem) {
    lattice_clear(&problem->lattice);
    matrix_clear(&problem->scores.level);
    matrix_clear(&problem->scores.slope);
    matrix_clear(&problem->scores.duration);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Problem, problem_clear)

static void make_problem(Problem *problem, Random *random) {
    problem->lattice =
        (Lattice){g_array_new(false, false, sizeof(Node)), g_array_new(false, false, sizeof(Link))};
    for (int n = 0; n < NODES; n++) {
        Node node = {n % LABELS, random_below(random, 4) ? 0 : 2, LENGTH};
        node.end -= random_below(random, 4) ? 0 : 2;
        g_array_append_val(problem->lattice.nodes, node);
    }
    for (int from = OUTSIDE; from < NODES; from++)
        for (int to = OUTSIDE; to < NODES; to++) {
            Link link = {from, to, (float)random_normal(random)};
            if (random_below(random, 3))
                g_array_append_val(problem->lattice.links, link);
        }
    for (int t = 0; t < LENGTH; t++) {
        problem->boundary[t] = (float)random_normal(random);
        problem->pinned[t] = random_below(random, 5) ? NO_LABEL : (int)random_below(random, LABELS);
    }
    problem->scores = (SpanScores){.boundary = problem->boundary, problem->pinned};
    problem->scores.level = random_matrix(random, LENGTH, LABELS);
    problem->scores.slope = random_matrix(random, LENGTH, LABELS);
    problem->scores.duration = random_matrix(random, LABELS, LONGEST);
    matrix_row(problem->scores.duration, 0)[LONGEST - 1] = -INFINITY;
}

static double span_weight(const Problem *problem, Node node, int first, int end) {
    SpanScores scores = problem->scores;
    if (first < node.first || end > node.end || end - first > LONGEST)
        return 0;
    double log = scores.boundary[first] + matrix_row(scores.duration, node.label)[end - first - 1];
    for (int t = first; t < end; t++) {
        if (scores.pinned[t] != NO_LABEL && scores.pinned[t] != node.label)
            return 0;
        double u = 2 * (t + 0.5 - first) / (end - first) - 1;
        log +=
            matrix_row(scores.level, t)[node.label] + u * matrix_row(scores.slope, t)[node.label];
    }
    return exp(log);
}

/* Returns the weight of all whole paths that go on from here, and adds it to what they pass. */
// NOLINTNEXTLINE(misc-no-recursion)
static double try_paths(Problem *problem, int from, int first, double weight) {
    double all = 0;
    for (guint i = 0; i < problem->lattice.links->len && weight > 0; i++) {
        Link link = g_array_index(problem->lattice.links, Link, i);
        if (link.from != from)
            continue;
        double linked = weight * exp((double)link.weight);
        double through = link.to == OUTSIDE && first == LENGTH ? linked : 0;
        for (int end = first + 1; link.to != OUTSIDE && end <= LENGTH; end++) {
            Node node = g_array_index(problem->lattice.nodes, Node, link.to);
            double whole =
                try_paths(problem, link.to, end, linked * span_weight(problem, node, first, end));
            problem->sums.spans[node.label][first][end] += whole;
            through += whole;
        }
        problem->sums.uses[i] += through;
        all += through;
    }
    return all;
}

static void add_span(void *sums, int label, int first, int end, float probability) {
    ((Sums *)sums)->spans[label][first][end] += probability;
}

TEST(posteriors_are_those_of_all_paths) {
    int possible = 0;
    for (int seed = 0; seed < 60; seed++) {
        Random random = random_seeded((uint64_t)seed, 0);
        g_auto(Problem) problem = {0};
        make_problem(&problem, &random);
        double all = try_paths(&problem, OUTSIDE, 0, 1);
        Sums found = {0};
        float uses[MOST_LINKS];
        assert_ok(semi_markov_posterior(problem.lattice, problem.scores, add_span, &found, uses,
                                        &found.total, &error));
        assert_int_equal(found.total == -INFINITY, all == 0);
        if (all == 0)
            continue;
        possible++;
        assert_near(found.total, log(all), 1e-3);
        for (guint i = 0; i < problem.lattice.links->len; i++)
            assert_near(uses[i], problem.sums.uses[i] / all, 1e-3);
        for (int label = 0; label < LABELS; label++)
            for (int first = 0; first < LENGTH; first++)
                for (int end = first + 1; end <= LENGTH; end++)
                    assert_near(found.spans[label][first][end],
                                problem.sums.spans[label][first][end] / all, 1e-3);
    }
    assert_in_range(possible, 30, 59);
}

/* The greatest gain of a sequence of nodes with those labels; or of any, for NULL. */
static double best_gain(const Problem *problem, const int *labels) {
    double best = -INFINITY;
    const GArray *links = problem->lattice.links;
    for (int code = 0; code < 1 << 2 * LENGTH; code++) {
        double gain = 0;
        for (int t = 0, before = OUTSIDE; t <= LENGTH && gain > -INFINITY; t++) {
            int at = t < LENGTH ? (code >> 2 * t) % NODES : OUTSIDE;
            double move = at == before ? 0 : -INFINITY;
            for (guint i = 0; i < links->len; i++) {
                Link link = g_array_index(links, Link, i);
                move = link.from == before && link.to == at ? fmax(move, link.weight / 2) : move;
            }
            gain += move;
            before = at;
            if (at == OUTSIDE)
                break;
            Node node = g_array_index(problem->lattice.nodes, Node, at);
            bool fits = t >= node.first && t < node.end && (!labels || labels[t] == node.label) &&
                        (problem->pinned[t] == NO_LABEL || problem->pinned[t] == node.label);
            gain += fits ? matrix_row(problem->scores.level, t)[node.label] : -INFINITY;
        }
        best = fmax(best, gain);
    }
    return best;
}

TEST(the_best_labels_have_the_greatest_gain) {
    for (int seed = 0; seed < 8; seed++) {
        Random random = random_seeded((uint64_t)seed, 1);
        g_auto(Problem) problem = {0};
        make_problem(&problem, &random);
        double best = best_gain(&problem, NULL);
        int labels[LENGTH];
        if (best == -INFINITY)
            continue;
        assert_ok(lattice_best_labels(problem.lattice, problem.scores.level, 0.5F, problem.pinned,
                                      labels, &error));
        assert_near(best_gain(&problem, labels), best, 1e-4);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(posteriors_are_those_of_all_paths),
        cmocka_unit_test(the_best_labels_have_the_greatest_gain),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
