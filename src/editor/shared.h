/* What the files behind editor.h share. The mutex guards all that changes. */
#pragma once

#include "editor/editor.h"
#include "editor/history.h"

struct Editor {
    char *folder;
    Job *caller; /* for notes on the terminal */
    Job job;     /* of pictures and exports */
    ReportWriter write_report;
    GMutex mutex;
    GCond news;
    bool stopped;

    Procedure *procedure; /* as it is on disk */
    Procedure *opened;    /* a copy from when it was last read */
    History history;
    json_t *conflicts; /* [{"id", "message", "change"}] */
    int conflicts_made;
    char *unreadable;  /* why the files cannot be read now, or NULL */
    int64_t next_read; /* when to try them again */

    GThread *learner;
    Job lesson;               /* of the learning that is under way */
    json_t *meanwhile;        /* the changes since that began; NULL when none is under way */
    bool unlearned;           /* there is a change that no learning has begun on */
    bool unasked, unreported; /* the questions and the report are out of date */
    char *unlearnable;        /* why the last learning failed, or NULL */
    int learned;
    json_t *questions;

    int64_t revision;
    GBytes *state; /* of this revision, or NULL */
};

/* These are called with the mutex held. */

/* editor.c */
void editor_publish(Editor *editor);
/* False when the files have changed and cannot be read. */
bool editor_catch_up(Editor *editor, GError **error);
/* Saves what the copy says, and leaves in it what was there. A failure changes neither. */
bool editor_commit(Editor *editor, Procedure *copy, GError **error);

/* learner.c */
bool editor_is_learning(const Editor *editor);
/* For when the procedure that is being learned from has been replaced. */
void editor_drop_lesson(Editor *editor);
void *editor_learn_on(void *data); /* the thread, given the editor; it takes the mutex itself */

/* state.c */
json_t *editor_state_new(const Editor *editor);
