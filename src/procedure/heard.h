/* What is new in a file of labels: neither one of our own guesses, nor a row that the same file
 * gave before. So giving a file again does not undo the corrections that came after it. */
#pragma once

#include "base/job.h"
#include "formats/words.h"
#include "procedure/procedure.h"

/* Leaves in the words only what is new, and remembers the file. A file is the same as an earlier
 * one by its path; or by its content, if that came last or `from_start` is set. Where it also
 * holds guesses, *least_steps is raised to the number of steps that it shows. */
void heard_sift(Procedure *procedure, const char *path, bool from_start, Words *words,
                int *least_steps, Job *job);
