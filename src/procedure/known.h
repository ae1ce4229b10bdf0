/* Recordings that are given again, and that a procedure knows. */
#pragma once

#include "base/job.h"
#include "model/model.h"
#include "procedure/constraining.h"

/* The name of the long recording that one of the procedure's is a cycle of; or else its own. */
char *procedure_whole_name_new(const Procedure *procedure, const Recording *recording);

/* Whether they share some time, and have the same features there. */
bool recordings_agree(const Recording *a, const Recording *b);

/* As procedure_segment, but under what the user has said of those that the procedure knows, by
 * name or by file; their segments are in the result as they gave them. */
Segments *procedure_segment_known(const Procedure *procedure, const GPtrArray *recordings, Job *job,
                                  GError **error);
/* The same with its step model at hand, or NULL. It also gives what was said. */
Segments *procedure_segment_known_with(const Procedure *procedure, const StepModel *model,
                                       const GPtrArray *recordings, ConstraintList *constraints,
                                       Job *job, GError **error);
