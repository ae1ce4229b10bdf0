/* How the user's word enters a procedure. Saying a thing again changes nothing. Of two words that
 * conflict the later holds, and a note says what it displaced. */
#pragma once

#include "base/job.h"
#include "formats/words.h"
#include "procedure/procedure.h"

Segments **procedure_sheet(Procedure *procedure, WordKind kind);
/* A view of all four. */
Words procedure_words(const Procedure *procedure);

/* The rows are sorted, and of the procedure's recordings. A new name makes a step. A transcript
 * replaces its recording's, and an outline the outline. */
bool procedure_say(Procedure *procedure, WordKind kind, const Segments *rows, Job *job,
                   GError **error);

/* The names that are in the user's word, as a set. Free it with g_hash_table_unref. */
GHashTable *words_names_new(Words words);
