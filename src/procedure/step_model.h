/* A procedure's step model. The stored one holds for as long as the segments and the user's word
 * are those that it was fitted to; after an edit, and in format 1, it is fitted again in memory. */
#pragma once

#include "model/fit.h"
#include "procedure/procedure.h"

/* The tensor of review/trials.h, which lasts until the step model is fitted in full. */
#define TRIALS "check.trials"

/* Its steps are those of the procedure's graph. */
bool procedure_step_model(const Procedure *procedure, StepModel *model, Job *job, GError **error);

/* Fits one to the procedure as it stands. The problem has the effort, the job and any observer. */
bool procedure_fit_step_model(const Procedure *procedure, StepModel *model, FitProblem problem,
                              GError **error);

enum { STAMP_BYTES = 16 };
/* A digest of the user's word and the number of recordings, whatever has been guessed. */
void procedure_stamp_word(const Procedure *procedure, float stamp[STAMP_BYTES]);

/* Records that the stored one, whose steps are the states, fits the procedure as it stands. */
bool procedure_stamp_step_model(Procedure *procedure, GError **error);
bool procedure_step_model_is_current(const Procedure *procedure);
