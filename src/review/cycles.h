/* The repetitions of a task in long recordings, each as a recording of its own. */
#pragma once

#include "base/job.h"
#include "model/model.h"
#include "review/reference.h"

/* Both take recordings with reduced features, and return their cycles in order, named NAME#1,
 * NAME#2... A recording without a cycle gets a warning, and none at all is an error. */

/* With nothing known of the task. */
GPtrArray *cycles_discover(const GPtrArray *recordings, Job *job, GError **error);
/* By a procedure's steps, which also finds a cycle that skips or swaps some. */
GPtrArray *cycles_recognise(const GPtrArray *recordings, Reference reference,
                            const StepModel *model, Job *job, GError **error);
