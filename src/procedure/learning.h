/* Learning a procedure's steps from its recordings, under its settings and the user's word. All
 * work in memory; after a failure, the procedure is only good for freeing. */
#pragma once

#include "base/job.h"
#include "procedure/procedure.h"

/* Searches for the steps. Each name of the user's goes to the new step that shares the most time
 * with the old one. Where no number of steps is set, there are at least least_steps. */
bool procedure_learn(Procedure *procedure, int least_steps, Job *job, GError **error);

/* Fits the model to the present steps and segments. If those are final, it leaves them. */
bool procedure_refit(Procedure *procedure, bool final, Job *job, GError **error);

/* Starts from the present segments, and keeps the steps. It searches only when an outline or
 * transcripts name other steps than there are. */
bool procedure_relearn(Procedure *procedure, Job *job, GError **error);
