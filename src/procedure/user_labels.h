/* What the user has said about the recordings that are about to be learned from. */
#pragma once

#include "base/constraints.h"
#include "base/job.h"
#include "procedure/procedure.h"

typedef struct {
    Segments *rows;   /* the user's word, sorted */
    TaskGraph *steps; /* the steps that those rows name */
    int count;
    Constraints *constraints; /* for each recording; NULL when there are no rows */
    int expected;             /* how many steps the labels imply, or 0 when there may be others */
} UserLabels;

/* Takes the user's word from a labels file and from the procedure that is being replaced; either
 * may be NULL. Where both speak of a recording, the file wins. uncut is the recordings
 * themselves, or the long ones that they are cycles of: the file may name those too. */
bool user_labels_gather(UserLabels *labels, const char *path, const Procedure *previous,
                        const GPtrArray *recordings, const GPtrArray *uncut, Job *job,
                        GError **error);
void user_labels_clear(UserLabels *labels);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(UserLabels, user_labels_clear)

/* Fails on rows of the file `path` that go on far past their recording, and warns of a little. */
bool user_labels_check_times(SegmentRun run, const Recording *recording, const char *path, Job *job,
                             GError **error);
