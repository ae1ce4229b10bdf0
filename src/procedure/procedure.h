/* The folder that `learn` writes. docs/procedure.md describes what is in it. */
#pragma once

#include "base/graph.h"
#include "base/job.h"
#include "base/recording.h"
#include "base/tensors.h"

enum { PROCEDURE_FORMAT = 2 };

typedef struct {
    char *folder;
    json_t *settings;      /* what `learn` ran with; settings_load reads it */
    json_t *recipe;        /* how features are made; NULL when it was made from labels alone */
    TaskGraph *graph;      /* the steps, and their edges */
    bool graph_edited;     /* by the user, so that learning must not replace it */
    bool edges_confirmed;  /* the user has changed the edges, or said that they are rules */
    GArray *step_of_state; /* of int: the step (or ROW_BACKGROUND) for each state of the model */
    GPtrArray *recordings; /* of Recording, with reduced features and thumbnails */
    Segments *segments;    /* sorted; as segments.csv stands, so with the user's corrections */
    Segments *marks, *transcripts, *outline; /* sorted; formats/words.h says what their rows are */
    json_t *every;   /* has a member for each recording that has a mark in every segment */
    int new_steps;   /* the last this many steps came with the user's word, since it was opened */
    Tensors *model;  /* the reducer, the embedding and the segmenter */
    json_t *quality; /* see learn/learn.h; NULL when the steps were not learned */
    json_t *planner; /* NULL until one is trained */
    Tensors *planner_model;
    struct Stored *stored; /* the lock, and what is known of the files */
} Procedure;

/* The last is an update that leaves out the planner, which may then be a damaged one. */
typedef enum { PROCEDURE_READ, PROCEDURE_UPDATE, PROCEDURE_NEW_PLANNER } ProcedureAccess;

bool procedure_exists(const char *folder);
/* The procedure that a path, by whatever links, is or would be a part of; or NULL. */
char *procedure_owning_new(const char *path);

/* For an update, it stays locked until it is freed. */
Procedure *procedure_open(const char *folder, ProcedureAccess access, GError **error);

/* Passes on the notes and warnings about the user's edits that opening left, once. */
void procedure_tell(Procedure *procedure, Job *job);

/* For one that stays open without its lock. Whether a file that users edit has changed since it
 * was read or saved; and the lock, which saving needs. */
bool procedure_stale(const Procedure *procedure);
bool procedure_lock(Procedure *procedure, GError **error);
void procedure_unlock(Procedure *procedure);

/* An empty procedure that holds the folder's lock. Nothing there changes until it is saved.
 * The first refuses a folder where saving would replace a file; the second accepts any. */
Procedure *procedure_create(const char *folder, GError **error);
Procedure *procedure_replace(const char *folder, GError **error);

/* An empty procedure that takes over another's lock, and the members that the user added to it. */
Procedure *procedure_renew(Procedure *old);

/* For a new one, once it has its recordings: takes in the marks.csv, transcripts.csv and
 * outline.csv that its folder has. Opening does this. */
bool procedure_read_sheets(Procedure *procedure, Job *job, GError **error);

/* Whole or not at all. */
bool procedure_save(Procedure *procedure, GError **error);

void procedure_free(Procedure *procedure);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Procedure, procedure_free)

/* False when its steps are no better than chance. */
bool procedure_reliable(const Procedure *procedure);
/* Whether its recordings were cut from long ones, with "cycles". */
bool procedure_has_cycles(const Procedure *procedure);

/* Fails, saying what to do, on a procedure made from labels without learning a model. */
bool procedure_need_model(const Procedure *procedure, GError **error);

/* Gives a step another name. Onto another step's name or "background", it merges the two and
 * retires the planner; the caller then learns the edges again, unless the user edited them. */
bool procedure_rename(Procedure *procedure, const char *old_name, const char *new_name,
                      bool *merged, GError **error);
