/* Labels may be our own segments, which come back from a spreadsheet or another tool. */
#pragma once

#include "base/job.h"
#include "formats/words.h"
#include "procedure/procedure.h"

/* Leaves of the segments only what the user says with them: rows without a confidence, and all rows
 * of a recording that differs from what we wrote. The file may come from another procedure, beside
 * it. Where it holds more, *least_steps is raised to the number of steps that it shows. */
void returned_sift(const Procedure *procedure, const char *path, Words *words, int *least_steps,
                   Job *job);
