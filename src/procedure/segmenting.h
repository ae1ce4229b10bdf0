/* Cutting recordings into a procedure's steps. */
#pragma once

#include "base/constraints.h"
#include "base/job.h"
#include "model/model.h"
#include "procedure/procedure.h"

/* The recordings have reduced features. constraints is NULL, or has one for each of them in the
 * procedure's steps. Every row of the result is a guess with a confidence. */
Segments *procedure_segment(const Procedure *procedure, const GPtrArray *recordings,
                            const Constraints *constraints, Job *job, GError **error);
/* The same with its step model at hand, which may be NULL where its method uses none. */
Segments *procedure_segment_with(const Procedure *procedure, const StepModel *model,
                                 const GPtrArray *recordings, const Constraints *constraints,
                                 Job *job, GError **error);
