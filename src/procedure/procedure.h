/* The folder that `learn` writes. docs/formats.md describes what is in it. */
#pragma once

#include "base/graph.h"
#include "base/recording.h"
#include "base/tensors.h"

enum { PROCEDURE_FORMAT = 1 };

typedef struct {
    char *folder;
    json_t *settings;      /* what `learn` ran with; settings_load reads it */
    json_t *recipe;        /* how features are made; NULL when it was made from labels alone */
    TaskGraph *graph;      /* the steps, and their edges */
    GArray *step_of_state; /* of int: the step (or ROW_BACKGROUND) for each state of the model */
    GPtrArray *recordings; /* of Recording, with reduced features and thumbnails */
    Segments *segments;    /* sorted; as segments.csv stands, so with the user's corrections */
    Tensors *model;        /* the reducer, the embedding and the segmenter */
    json_t *quality;       /* see learn/learn.h; NULL when the steps were not learned */
    json_t *planner;       /* NULL until one is trained */
    Tensors *planner_model;
    struct Stored *stored; /* the lock, and what is known of the files */
} Procedure;

typedef enum { PROCEDURE_READ, PROCEDURE_UPDATE } ProcedureAccess;

bool procedure_exists(const char *folder);

/* With PROCEDURE_UPDATE it stays locked until it is freed. */
Procedure *procedure_open(const char *folder, ProcedureAccess access, GError **error);

/* An empty procedure that holds the folder's lock. Nothing there changes until it is saved. */
Procedure *procedure_create(const char *folder, GError **error);

/* Whole or not at all. */
bool procedure_save(Procedure *procedure, GError **error);

void procedure_free(Procedure *procedure);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Procedure, procedure_free)
