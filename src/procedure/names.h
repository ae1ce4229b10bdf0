/* Steps' names: new ones, made-up ones, and those that a step had before. */
#pragma once

#include "base/job.h"
#include "formats/words.h"
#include "procedure/procedure.h"

/* Whether a name is one that `learn` makes up: step-1, step-2... */
bool step_name_is_made_up(const char *name);
/* The first from step-NUMBER on that neither graph has. */
char *made_up_name_new(int number, const TaskGraph *graph, const TaskGraph *other);

/* Makes a step of each new name, with a warning when it resembles another. */
bool names_admit(Procedure *procedure, const Segments *rows, Job *job, GError **error);

/* Gives rows the names that their steps have now. ids, which may be NULL, has each step's id by
 * its name at the time when the rows were written. */
void names_follow(const Procedure *procedure, Segments *rows, const json_t *ids, Job *job);
/* Remembers that a name, and all that meant the step `old_id`, mean the step `id`; 0 is
 * background. */
void names_remember(Procedure *procedure, const char *name, int old_id, int id);
/* The name is a step's own again. */
void names_forget(Procedure *procedure, const char *name);

/* Where words with a new name fall on a step that has no name yet, it takes that name. */
bool names_give(Procedure *procedure, Words words, Job *job, GError **error);
/* Steps in the set that the user's word no longer names get made-up names. */
void names_release(Procedure *procedure, GHashTable *named_before);
