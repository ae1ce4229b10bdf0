#include "review/thresholds.h"

#include "math/quantile.h"
#include "review/reading.h"

#include <string.h>

/* The share of false alarms at strictness 0.5; 1 multiplies it by the range, and 0 divides it. */
static const double FALSE_ALARMS = 0.1, RANGE = 3;
/* A cut or a swap counts as this much of a real mistake, since few recordings have one. */
static const double EDIT_WEIGHT = 0.15;
/* The inverse variances of an offset and a slope, before any trial. */
static const double OFFSET_PRIOR = 0.25, SLOPE_PRIOR = 8, LEAST_SLOPE = 0.2;
/* One demonstration may fail from this many expected on, or the oddest of a few would set the bar.
 */
static const double ONE_MAY_FAIL = 0.29;
/* However well the trials go, a stated finding's odds times the share of false alarms are at least
 * this. Skips, the costliest mistakes to miss, get most of that share, and a wrong
 * order or a repeat need only be about as likely as not. */
static const double LEAST_SKIP = 0.02, LEAST_ORDER = 0.09, LEAST_OTHER = 0.16;

static double logistic(double odds) {
    return 1 / (1 + exp(-odds));
}

double thresholds_probability(const Thresholds *thresholds, const Deviation *deviation) {
    DeviationKind kind = deviation->kind;
    return logistic(thresholds->slopes[kind] * deviation->odds + thresholds->offsets[kind]);
}

bool thresholds_pass(const Thresholds *thresholds, const Deviation *deviation) {
    return deviation->odds > thresholds->least[deviation->kind];
}

/* Platt's scaling, by Newton steps that are short enough not to overshoot. */
static void fit_scale(Thresholds *thresholds, const GArray *attempts, DeviationKind kind) {
    double offset = 0, slope = 1, moved = 1;
    for (int round = 0; round < 100 && moved > 1e-3; round++) {
        double by_offset = -OFFSET_PRIOR * offset, by_slope = -SLOPE_PRIOR * (slope - 1);
        double oo = OFFSET_PRIOR, os = 0, ss = SLOPE_PRIOR;
        for (guint i = 0; i < attempts->len; i++) {
            Attempt each = g_array_index(attempts, Attempt, i);
            if (each.kind != kind || fabs(each.odds) >= CERTAIN)
                continue;
            double weight = each.edited ? EDIT_WEIGHT : 1, p = logistic(slope * each.odds + offset);
            by_offset += weight * (each.right - p);
            by_slope += weight * (each.right - p) * each.odds;
            oo += weight * p * (1 - p);
            os += weight * p * (1 - p) * each.odds;
            ss += weight * p * (1 - p) * each.odds * each.odds;
        }
        double offset_step = (ss * by_offset - os * by_slope) / (oo * ss - os * os);
        double slope_step = (oo * by_slope - os * by_offset) / (oo * ss - os * os);
        moved = fabs(offset_step) + 3 * fabs(slope_step);
        offset += offset_step / (1 + moved);
        slope = fmax(slope + slope_step / (1 + moved), LEAST_SLOPE);
    }
    thresholds->offsets[kind] = offset;
    thresholds->slopes[kind] = slope;
}

/* Raises a threshold until few enough demonstrations fail, by this kind and those before it. */
static void raise_threshold(Thresholds *thresholds, const GArray *attempts, DeviationKind kind,
                            bool *failed) {
    double expected = thresholds->false_alarms * thresholds->held_out;
    int allowed =
        MIN(MAX((int)lround(expected), expected >= ONE_MAY_FAIL), thresholds->held_out - 1);
    double worst[MOST_DEMONSTRATIONS], sorted[MOST_DEMONSTRATIONS];
    for (int i = 0; i < MOST_DEMONSTRATIONS; i++)
        worst[i] = failed[i] ? INFINITY : -INFINITY;
    for (guint i = 0; i < attempts->len; i++) {
        Attempt each = g_array_index(attempts, Attempt, i);
        if (each.kind == kind && !each.right)
            worst[each.demonstration] = fmax(worst[each.demonstration], each.odds);
    }
    memcpy(sorted, worst, sizeof sorted);
    sort_doubles(sorted, MOST_DEMONSTRATIONS);
    thresholds->least[kind] =
        fmax(thresholds->least[kind], sorted[MOST_DEMONSTRATIONS - 1 - allowed]);
    for (int i = 0; i < MOST_DEMONSTRATIONS; i++)
        failed[i] = worst[i] > thresholds->least[kind];
}

static void summarise(Thresholds *thresholds, const GArray *attempts) {
    bool failed[MOST_DEMONSTRATIONS] = {false};
    int flagged = 0, found = 0, edits = 0;
    for (guint i = 0; i < attempts->len; i++) {
        Attempt each = g_array_index(attempts, Attempt, i);
        bool stated = each.odds > thresholds->least[each.kind];
        flagged += stated && !each.right && !failed[each.demonstration];
        failed[each.demonstration] |= stated && !each.right;
        edits += each.edited;
        found += stated && each.edited;
    }
    thresholds->flagged = (double)flagged / thresholds->held_out;
    thresholds->found = edits ? (double)found / edits : NAN;
}

Thresholds thresholds_fit(const GArray *attempts, double strictness) {
    bool tried[MOST_DEMONSTRATIONS] = {false}, failed[MOST_DEMONSTRATIONS] = {false};
    int held_out = 0;
    for (guint i = 0; i < attempts->len; i++) {
        int demonstration = g_array_index(attempts, Attempt, i).demonstration;
        held_out += !tried[demonstration];
        tried[demonstration] = true;
    }
    Thresholds thresholds = {FALSE_ALARMS * pow(RANGE, 2 * strictness - 1), held_out, NAN, NAN};
    for (DeviationKind kind = 0; kind < DEVIATION_KINDS; kind++) {
        fit_scale(&thresholds, attempts, kind);
        double least = kind == DEVIATION_SKIPPED                                      ? LEAST_SKIP
                       : kind == DEVIATION_OUT_OF_ORDER || kind == DEVIATION_REPEATED ? LEAST_ORDER
                                                                                      : LEAST_OTHER;
        thresholds.least[kind] = (log(least / thresholds.false_alarms) - thresholds.offsets[kind]) /
                                 thresholds.slopes[kind];
        if (held_out > 0)
            raise_threshold(&thresholds, attempts, kind, failed);
    }
    if (held_out > 0)
        summarise(&thresholds, attempts);
    return thresholds;
}
