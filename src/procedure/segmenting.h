/* Cutting recordings into a procedure's steps. */
#pragma once

#include "base/constraints.h"
#include "base/job.h"
#include "procedure/procedure.h"

/* The recordings have reduced features. constraints is NULL, or has one for each of them in the
 * procedure's steps. Every row of the result is a guess with a confidence. */
Segments *procedure_segment(const Procedure *procedure, const GPtrArray *recordings,
                            const Constraints *constraints, Job *job, GError **error);
