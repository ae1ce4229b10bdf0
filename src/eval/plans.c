#include "eval/plans.h"

#include <math.h>

enum { DECIMALS = 4 };

static bool holds(const int *steps, int count, int step) {
    for (int i = 0; i < count; i++)
        if (steps[i] == step)
            return true;
    return false;
}

/* Of the two as sets, so a step that is repeated counts once. */
static double set_iou(const int *a, const int *b, int count) {
    int both = 0, either = 0;
    for (int i = 0; i < count; i++) {
        if (!holds(a, i, a[i])) {
            either++;
            both += holds(b, count, a[i]);
        }
        either += !holds(b, i, b[i]) && !holds(a, count, b[i]);
    }
    return (double)both / either;
}

void plan_tally_add(PlanTally *tally, const int *planned, double probability, const int *truth,
                    int horizon) {
    int right = 0;
    for (int t = 0; t < horizon; t++)
        right += planned[t] == truth[t];
    tally->count++;
    tally->successes += right == horizon;
    tally->probability += probability;
    tally->gaps[CLAMP((int)(probability * PROBABILITY_BINS), 0, PROBABILITY_BINS - 1)] +=
        probability - (right == horizon);
    tally->accuracy += (double)right / horizon;
    tally->iou += set_iou(planned, truth, horizon);
}

static json_t *per_cent(double sum, int count) {
    return json_rounded(100 * sum / count, DECIMALS);
}

json_t *plan_tally_to_json(PlanTally tally) {
    double gap = 0;
    for (int bin = 0; bin < PROBABILITY_BINS; bin++)
        gap += fabs(tally.gaps[bin]);
    return json_pack(
        "{si so so so so so}", "windows", tally.count, "success_rate",
        per_cent(tally.successes, tally.count), "accuracy", per_cent(tally.accuracy, tally.count),
        "miou", per_cent(tally.iou, tally.count), "probability",
        per_cent(tally.probability, tally.count), "calibration_error", per_cent(gap, tally.count));
}

void walk_tally_add(WalkTally *tally, const int *order, int count) {
    int in_order = 0;
    for (int i = 0; i < count; i++) {
        tally->misplaced += order[i] != i;
        for (int j = i + 1; j < count; j++)
            in_order += order[i] < order[j];
    }
    tally->count++;
    tally->pair_accuracy += 2.0 * in_order / (count * (count - 1));
}

json_t *walk_tally_to_json(WalkTally tally) {
    return json_pack("{si so so}", "windows", tally.count, "hamming",
                     json_rounded(tally.misplaced / tally.count, DECIMALS), "pair_accuracy",
                     per_cent(tally.pair_accuracy, tally.count));
}
