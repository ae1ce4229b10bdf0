/* How far a performance has come. */
#pragma once

#include "review/course.h"

/* For each row, from 0 to 1. Each step is worth its usual effort, so background and idling stand
 * still and a skipped step leaves it short. It falls where steps are undone or begun again. */
double *progress_new(const Course *course, const Pace *pace, GError **error);

/* That at a time, between the rows' starts. */
double progress_at(const double *progress, const Recording *recording, double time);
