/* What a recording shows of each step, before any rule is applied. */
#pragma once

#include "review/strange.h"
#include "review/visits.h"

/* Log odds that leave no doubt. */
#define CERTAIN 50.0F

typedef struct {
    float skipped; /* the log odds */
    float seconds; /* of all its visits, less their pauses and what is unknown in them */
} StepReading;

typedef struct {
    int rows;
    GArray *visits;  /* of Visit, whose confidence is the log odds that it is a go at its step */
    GArray *strange; /* of Stretch */
    GArray *occurrences; /* of Occurrence, in rows: what loops are counted from */
    StepReading *steps;  /* for each step */
} Reading;

/* With nothing in its arrays. */
Reading reading_empty(int rows, int steps);
void reading_clear(Reading *reading);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reading, reading_clear)

/* The features have `rate` rows a second. constraints may be NULL. labelling, which is allocated
 * here, gets the steps that were read. */
bool reading_take(Reading *reading, Labelling *labelling, const StepModel *model, Matrix features,
                  double rate, const Constraints *constraints, GError **error);

/* The likeliest visit to a step, but for one that starts at that row; NULL when there is none. */
const Visit *reading_best_visit(const Reading *reading, int step, int but_at);
