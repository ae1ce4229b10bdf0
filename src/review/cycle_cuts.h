/* From the rows of cycles to their recordings. */
#pragma once

#include "base/job.h"
#include "review/pauses.h"

/* Appends a recording for each Span that holds rows, with its features and thumbnails. */
bool cycles_append(GPtrArray *cycles, const Recording *whole, const GArray *spans, Job *job,
                   GError **error);

/* False, with an error that names the recordings, when there are no cycles. */
bool cycles_need_some(const GPtrArray *cycles, const GPtrArray *recordings, GError **error);
