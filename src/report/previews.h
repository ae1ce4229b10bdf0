/* Small copies of the recordings in the procedure's folder, for browsers that cannot play the
 * originals and for folders that are mailed without them. */
#pragma once

#include "base/job.h"
#include "procedure/procedure.h"

/* Where a recording's preview is, if it has been made. */
char *preview_path_new(const Procedure *procedure, const Recording *recording);

/* Makes those that are missing, and counts those that there are then. A recording that has moved
 * gets a warning. */
bool previews_write(const Procedure *procedure, int *count, Job *job, GError **error);
