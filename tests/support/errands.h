/* Labelled feature tables that follow scripts, for tests of planning. */
#pragma once

#include "support/support.h"

enum { ERRAND_STEP_ROWS = 8, ERRAND_COLUMNS = 16 };

/* Each letter is a step of ERRAND_STEP_ROWS rows, one a second, that drifts through a look of its
 * own. A small letter is the same step as its capital, with another look added. */
Matrix errand_new(const char *script, int seed);
/* The same, saved as scratch("NAME.npy"). */
const char *errand_file(const char *name, const char *script, int seed);

typedef struct {
    const char *folder, *labels;
} Errands;

/* That many recordings, NAME-0..., which take the scripts ("ABC ACB") in turn. */
Errands errands(const char *name, const char *scripts, int count);

/* The result's plans as "ABC ACB". */
const char *plans_text(const json_t *result);
