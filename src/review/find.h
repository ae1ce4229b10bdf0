/* The moment of each demonstration that matches a given one. */
#pragma once

#include "base/job.h"
#include "model/model.h"
#include "review/reference.h"

typedef struct {
    int recording; /* among the demonstrations */
    double time;
    int step;     /* or ROW_BACKGROUND */
    double score; /* at most 1 */
} Match;

/* Of Match, best first. The query is the recording's moment at a time, or for NAN the whole
 * recording taken as one picture. */
GArray *find_matches(Reference reference, const StepModel *model, const Recording *query,
                     double time, Job *job, GError **error);
