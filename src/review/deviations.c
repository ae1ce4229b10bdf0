#include "review/deviations.h"

#include <stdlib.h>

static const double SHORTER = 0.8; /* of another go at the same step */

typedef struct {
    const Rules *rules;
    const Visit *visits;
    int count;
    bool *counts; /* for each visit: whether it stands for its step in the order */
    GArray *found;
} Judging;

static bool clash(const Judging *judging, int i, int j) {
    return judging->counts[j] && rules_before(judging->rules, judging->visits[MAX(i, j)].step,
                                              judging->visits[MIN(i, j)].step);
}

static int clashes_of(const Judging *judging, int i) {
    int clashes = 0;
    for (int j = 0; j < judging->count; j++)
        clashes += clash(judging, i, j);
    return clashes;
}

static void report(Judging *judging, DeviationKind kind, const Visit *visit, int other) {
    Deviation deviation = {kind,       visit->step, visit->first,
                           visit->end, other,       .odds = visit->confidence};
    g_array_append_val(judging->found, deviation);
}

static int rows_of(const Judging *judging, int i) {
    return judging->visits[i].end - judging->visits[i].first;
}

/* Of a step's visits, the one that fits the order best stands for it, and the earlier of equals. A
 * shorter go in the right place does not excuse a whole one that came too early. */
static void settle_repeats(Judging *judging, int step) {
    int kept = -1;
    for (int i = 0; i < judging->count; i++)
        if (judging->visits[i].step == step &&
            (kept < 0 || (clashes_of(judging, i) < clashes_of(judging, kept) &&
                          rows_of(judging, i) >= SHORTER * rows_of(judging, kept))))
            kept = i;
    bool allowed = task_graph_step(judging->rules->reference.graph, step)->repeats;
    for (int i = 0; i < judging->count; i++) {
        if (judging->visits[i].step != step || i == kept)
            continue;
        judging->counts[i] = false;
        if (!allowed)
            report(judging, DEVIATION_REPEATED, &judging->visits[i], -1);
    }
}

/* How far a visit is from its step's usual place, among those that count. */
static int displacement_of(const Judging *judging, int i) {
    int ahead = 0;
    for (int j = 0; j < judging->count; j++)
        if (judging->counts[j])
            ahead += (judging->visits[j].step < judging->visits[i].step) - (j < i);
    return abs(ahead);
}

static void blame_order(Judging *judging) {
    g_autofree int *displacement = g_new(int, judging->count + 1);
    for (int i = 0; i < judging->count; i++)
        displacement[i] = displacement_of(judging, i);
    for (;;) {
        int worst = -1, most = 0;
        for (int i = 0; i < judging->count; i++) {
            int clashes = judging->counts[i] ? clashes_of(judging, i) : 0;
            if (clashes > most ||
                (clashes == most && worst >= 0 && displacement[i] > displacement[worst])) {
                worst = i;
                most = clashes;
            }
        }
        if (worst < 0)
            return;
        int furthest = worst;
        for (int j = 0; j < judging->count; j++)
            if (clash(judging, worst, j) && abs(j - worst) > abs(furthest - worst))
                furthest = j;
        report(judging, DEVIATION_OUT_OF_ORDER, &judging->visits[worst],
               judging->visits[furthest].step);
        g_array_index(judging->found, Deviation, judging->found->len - 1).early = worst < furthest;
        judging->counts[worst] = false;
    }
}

/* The gap that breaks the fewest rules; between equals, the one nearest the usual order. */
static void report_skipped(Judging *judging, int step, int rows) {
    int due = 0, cost = 0, least = 0;
    for (int i = 0; i < judging->count; i++) {
        int other = judging->visits[i].step;
        int rule =
            rules_before(judging->rules, step, other) - rules_before(judging->rules, other, step);
        cost += judging->counts[i] ? rule * judging->count + (other > step ? 1 : -1) : 0;
        if (cost < least) {
            least = cost;
            due = i + 1;
        }
    }
    Visit gap = {step, due > 0 ? judging->visits[due - 1].end : 0,
                 due < judging->count ? judging->visits[due].first : rows};
    report(judging, DEVIATION_SKIPPED, &gap, due > 0 ? judging->visits[due - 1].step : -1);
}

GArray *order_deviations_new(const GArray *visits, const Rules *rules, int rows) {
    g_autofree bool *counts = g_new(bool, visits->len + 1), *seen = g_new0(bool, rules->steps);
    Judging judging = {rules, (const Visit *)visits->data, (int)visits->len, counts,
                       g_array_new(false, false, sizeof(Deviation))};
    for (int i = 0; i < judging.count; i++)
        counts[i] = seen[judging.visits[i].step] = true;
    for (int step = 0; step < rules->steps; step++)
        settle_repeats(&judging, step);
    blame_order(&judging);
    for (int step = 0; step < rules->steps; step++)
        if (!seen[step] && !task_graph_step(rules->reference.graph, step)->optional)
            report_skipped(&judging, step, rows);
    return judging.found;
}

void count_deviations_add(GArray *deviations, const GArray *occurrences, const Rules *rules) {
    for (int i = 0; i < task_graph_loops(rules->reference.graph); i++) {
        const Loop *loop = task_graph_loop(rules->reference.graph, i);
        g_autoptr(GArray) repetitions = loop_repetitions_new(loop, occurrences);
        const Repetition *each = (const Repetition *)repetitions->data;
        int count = (int)repetitions->len;
        if (count == 0 || (count >= loop->least && count <= loop->most))
            continue;
        Deviation deviation = {DEVIATION_WRONG_COUNT,
                               loop_step(loop, 0),
                               (int)each[0].start,
                               (int)each[count - 1].end,
                               -1,
                               .count = count};
        g_array_append_val(deviations, deviation);
    }
}

GArray *occurrences_of_labelling(const Labelling *labelling, bool guesses) {
    GArray *occurrences = g_array_new(false, false, sizeof(Occurrence));
    for (int first = 0, end = 0; first < labelling->rows; first = end) {
        while (end < labelling->rows && labelling->step[end] == labelling->step[first])
            end++;
        if (labelling->step[first] >= 0)
            g_array_append_val(occurrences,
                               ((Occurrence){labelling->step[first], first, end, guesses}));
    }
    return occurrences;
}
