/* The metrics of procedure planning and of walk-through planning, as Bi, Luo and Xu (2021) define
 * them. Each is added up plan by plan, and then averaged. */
#pragma once

#include "base/json.h"

#include <stdbool.h>

enum { PROBABILITY_BINS = 5 };

typedef struct {
    int count;
    double successes, accuracy, iou, probability;
    double gaps[PROBABILITY_BINS]; /* probabilities less successes, in bins of equal width */
} PlanTally;

/* Steps are any numbers. */
void plan_tally_add(PlanTally *tally, const int *planned, double probability, const int *truth,
                    int horizon);
/* {"windows", "success_rate", "accuracy", "miou", "probability", "calibration_error"}, in per cent.
 */
json_t *plan_tally_to_json(PlanTally tally);

typedef struct {
    int count;
    double misplaced, pair_accuracy;
} WalkTally;

/* order has the true place, from 0, of each observation between the start and the goal. There are
 * at least two. */
void walk_tally_add(WalkTally *tally, const int *order, int count);
/* {"windows", "hamming", "pair_accuracy"}, the last in per cent. */
json_t *walk_tally_to_json(WalkTally tally);
