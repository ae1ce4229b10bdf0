/* One clip for each segment. */
#pragma once

#include "base/job.h"
#include "base/recording.h"

/* Writes FOLDER/RECORDING/NN-STEP.mp4, and gives each row of `described`, which is the segments
 * as JSON, its "clip". */
bool clips_write(const char *folder, const GPtrArray *recordings, const Segments *segments,
                 json_t *described, Job *job, GError **error);
