/* Learning a procedure's steps from its recordings, under its settings and the user's word. Both
 * work in memory; after a failure, the procedure is only good for freeing. */
#pragma once

#include "base/job.h"
#include "learn/learn.h"
#include "procedure/procedure.h"

/* Searches for the steps. Each name of the user's goes to the new step that shares the most time
 * with the old one. Where no number of steps is set, there are at least least_steps. */
bool procedure_learn(Procedure *procedure, int least_steps, Job *job, GError **error);

/* Takes the labellings of `start` in place of a search, and if they are final, leaves them as they
 * are. Their first states are the steps that `own` names, in the order of the graph. */
bool procedure_learn_from(Procedure *procedure, GHashTable *own, Learned *start, bool final,
                          Job *job, GError **error);

/* Starts from the present segments, and keeps the steps. It searches only when an outline or
 * transcripts name other steps than there are. */
bool procedure_relearn(Procedure *procedure, Job *job, GError **error);
