/* Finding a procedure's recordings again after they have moved. */
#pragma once

#include "base/job.h"
#include "base/recording.h"

/* Points each recording at the candidate whose path ends most like its own, whatever the
 * extension, and returns how many have one. A recording that stays lost gets a warning. */
int recordings_relink(GPtrArray *recordings, const GPtrArray *found, Job *job);
