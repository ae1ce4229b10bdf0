/* A procedure that is being edited. Every change is on disk before it is acknowledged, and a thread
 * learns from the changes meanwhile. The folder is locked only while it is saved, so other programs
 * may change it too. All of these may be called from any thread. */
#pragma once

#include "base/job.h"
#include "procedure/procedure.h"

typedef struct Editor Editor;

/* Writes the files that only show a procedure, such as its report. */
typedef bool (*ReportWriter)(const Procedure *procedure, Job *job, GError **error);

Editor *editor_open(const char *folder, ReportWriter write_report, Job *job, GError **error);
/* Ends all waiting and all work in the background. Changes are still saved. */
void editor_stop(Editor *editor);
/* After stopping, when nothing else uses it. */
void editor_free(Editor *editor);

/* Takes in what another program has saved. */
void editor_refresh(Editor *editor);

typedef enum { CHANGE_SAVED, CHANGE_WRONG, CHANGE_CONFLICTS, CHANGE_NOT_SAVED } ChangeOutcome;

/* One of editor/changes.h with a "label" for undoing it; "undo" or "redo", which may have the
 * label that is "expected"; or "dismiss" with a "conflict". Only the first outcome sets no error.
 */
ChangeOutcome editor_change(Editor *editor, json_t *change, GError **error);

/* The JSON that page/state.js describes. It waits a while for a revision later than `after`. */
GBytes *editor_state(Editor *editor, int64_t after);

/* For slow work that must not hold up changes, and the job that stopping cancels. */
Procedure *editor_copy(Editor *editor, GError **error);
GPtrArray *editor_recordings(Editor *editor);
Job *editor_job(Editor *editor);
