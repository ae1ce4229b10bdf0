/* The moment of each demonstration that matches a given one. */
#pragma once

#include "base/job.h"
#include "review/reference.h"

typedef struct {
    int recording; /* among the demonstrations */
    double time;
    int step;     /* or ROW_BACKGROUND */
    double score; /* at most 1 */
} Match;

/* Of Match, best first. The query is the recording's moment at a time, with the motion around it,
 * or for NAN the whole recording. No statistic of the whole recording is used for a moment. */
GArray *find_matches(Reference reference, const Recording *query, double time, Job *job,
                     GError **error);
