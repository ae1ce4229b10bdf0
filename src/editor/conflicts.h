/* Noticing that two hands have changed the same thing. */
#pragma once

#include "procedure/procedure.h"

/* A digest of what the user has said of a recording's time, from its segments and marks. It stays
 * the same when guesses or the steps' names change. */
char *word_digest_new(const TaskGraph *graph, SegmentRun segments, SegmentRun marks);

/* Whether the two have the same segments and marks of the user's, transcripts and outline. */
bool words_are_same(const Procedure *a, const Procedure *b);

/* A change may say what it was made on: "base", its recording's digest, or "was", members of its
 * step. Gives a sentence when that no longer holds, and otherwise NULL. */
char *change_conflict_new(const Procedure *procedure, const json_t *change);

/* The segments and marks that were said between `start` and `ours`, and that `theirs` lacks. For
 * each recording with any it gives {"message", "change"}, where the change says them again. */
json_t *lost_words_new(const Procedure *start, const Procedure *ours, const Procedure *theirs);
