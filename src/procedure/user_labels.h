/* Taking in the files that the user gives with a command. */
#pragma once

#include "base/job.h"
#include "formats/text_options.h"
#include "procedure/procedure.h"

typedef struct {
    const char *path;    /* a file or a folder of labels, or NULL */
    const char *outline; /* or NULL */
    const char *marks; /* "every", "some" or NULL: of the recordings that `path` marks, or of all */
    TextOptions text;
    bool from_start; /* for `learn`, which is run again and again with the same labels */
} Labels;

/* Labels may name the procedure's recordings, or the long ones that they are cycles of. Where they
 * hold guesses too, *least_steps is raised to the number of steps that they show. */
bool procedure_take_word(Procedure *procedure, Labels labels, int *least_steps, Job *job,
                         GError **error);

/* For a procedure whose recordings were replaced. Fails when the user has spoken of one that has
 * gone; and where they have spoken at all, raises *least_steps to the steps in use. */
bool procedure_keep_word(const Procedure *procedure, int *least_steps, Job *job, GError **error);

/* Fails on rows of the file `path` that go on far past their recording, and warns of a little. */
bool user_labels_check_times(SegmentRun run, const Recording *recording, const char *path, Job *job,
                             GError **error);
