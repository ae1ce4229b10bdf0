/* A sample of a procedure's recordings with their steps, to try `check` and the tracker on. */
#pragma once

#include "review/suspects.h"
#include "review/thresholds.h"

typedef struct {
    int count;
    const Recording *recordings[MOST_DEMONSTRATIONS];
    Labelling labellings[MOST_DEMONSTRATIONS];
} Demonstrations;

bool demonstrations_open(Demonstrations *shown, Reference reference, GError **error);
void demonstrations_clear(Demonstrations *shown);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Demonstrations, demonstrations_clear)

/* One demonstration: as it is (step is -1), with a step cut out (behind is -1), with that step
 * put behind the next, or with it done again at the end (behind is the step itself). */
typedef struct {
    int demonstration, step, behind;
} Edit;

/* The edits of all demonstrations are spread over the task, and take their kinds in turn. False
 * where that one falls on no step. */
bool edit_choose(Edit *edit, const Demonstrations *shown, int demonstration, int number);
/* Allocates its rows. */
bool edit_apply(Matrix *rows, Edit edit, const Demonstrations *shown, GError **error);

/* The timings of all but one demonstration. */
Timing *timings_without_new(const Timing *timings, int steps, const Demonstrations *shown,
                            int demonstration);

/* Adds an Attempt for each suspect in a demonstration, or one for the fault of an edit. A
 * demonstration may itself be faulty, so what its own segments show is no false finding. */
void attempts_add(GArray *attempts, Edit edit, const GArray *suspects, const Demonstrations *shown,
                  const Rules *rules);
