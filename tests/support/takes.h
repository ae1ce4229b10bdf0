/* Takes of a made-up task as feature tables, for tests that need known steps. */
#pragma once

#include "support/support.h"

enum { TAKE_RATE = 4, TAKE_COLUMNS = 24, STEP_ROWS = 24 };

/* Each letter of the script takes STEP_ROWS rows, or for seeds above 0 up to a sixth more or fewer.
 * A to H are steps that move through looks of their own, '?' looks like none of them, and '.'
 * holds the last row still. Each seed has its own scene and noise. */
Matrix take_new(const char *script, int seed);
/* The same, saved as scratch("NAME.npy"). */
const char *take_file(const char *name, const char *script, int seed);

/* A folder of that many takes of one script, named take-1... */
const char *takes_folder(const char *name, const char *script, int count);

/* The steps of one recording in a result's "segments", joined by spaces. */
const char *steps_of(const json_t *result, const char *recording);

/* Replaces the first match in a file, which must have one. */
void edit_file(const char *path, const char *old_text, const char *new_text);

/* A procedure, learned once: steps A to E as step-1 to step-5, with D and E in either order. */
const char *five_steps(void);
