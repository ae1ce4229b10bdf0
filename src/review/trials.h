/* How demonstrations read to a model that has not seen them, whole and with made-up faults. That is
 * slow and depends on no rule, so a procedure stores it, and the rules are applied at each call. */
#pragma once

#include "review/demonstrations.h"

/* Allocates the readings, as rows of numbers; none for a lone demonstration. */
bool trials_run(Matrix *trials, Reference reference, const StepModel *model, Job *job,
                GError **error);

/* Trials come from users' disks, so this fails on any that do not fit the reference. */
bool trials_judge(Thresholds *thresholds, Matrix trials, const Rules *rules, const Timing *timings,
                  double strictness, GError **error);
