/* Going from one level of detail to another. docs/procedure.md says what is kept. */
#pragma once

#include "base/job.h"
#include "procedure/kept_levels.h"

/* The steps that a level has, or is expected to get. */
int procedure_level_steps(const Procedure *procedure, Level level);

/* In memory; after a failure, the procedure is only good for freeing. */
bool procedure_switch_level(Procedure *procedure, Level level, Job *job, GError **error);
