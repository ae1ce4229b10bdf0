/* From the user's word, which has times and names, to constraints, which have rows and indexes. */
#pragma once

#include "base/constraints.h"
#include "base/job.h"
#include "formats/words.h"
#include "procedure/procedure.h"

typedef struct {
    int count;
    Constraints *each; /* for each recording; NULL when nothing was said of any */
} ConstraintList;

void constraint_list_clear(ConstraintList *list);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ConstraintList, constraint_list_clear)

/* steps has all that the words name, and `every` is as a procedure's. A transcript that cannot
 * hold together with the segments and marks is left out, with a warning. */
bool constraints_from_words(ConstraintList *list, Words words, const json_t *every,
                            const GPtrArray *recordings, const TaskGraph *steps, Job *job,
                            GError **error);

/* Of a procedure's own recordings, in its steps. */
bool procedure_constraints(const Procedure *procedure, ConstraintList *list, Job *job,
                           GError **error);

/* Of int: the steps of an outline's rows, each once; NULL when it has none. */
GArray *outline_steps_new(const Segments *rows, const TaskGraph *steps);
