/* A procedure that is opened once, and then applied to what the caller holds in memory. */
#pragma once

#include "api/call.h"
#include "api/reducing.h"
#include "features/recipe.h"
#include "model/model.h"
#include "procedure/procedure.h"
#include "review/tracking.h"

typedef struct {
    const char *name;   /* NULL for a lone stream that has none */
    Recipe recipe;      /* all zeros for a procedure made from labels alone */
    Backbone *backbone; /* opened for the first frames */
} HandleStream;

struct StwProcedure {
    Procedure *procedure;
    char *backbone_name; /* where the user says that the recipe's is now, or NULL */
    int count;
    HandleStream streams[LIMIT_STREAMS];
    double rate;       /* of the rows that the model reads */
    Reducers reducers; /* empty for a procedure made from labels alone */
    GMutex opening;
    StepModel model;    /* has no steps until it is first needed */
    Tracking *tracking; /* NULL until then */
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StwProcedure, stw_procedure_free)

/* The call's procedure, with its settings "backbone" and "device". */
StwProcedure *handle_open(Call *call, GError **error);

/* Each is made by the first call that needs it, and kept. Threads may share them. */
const StepModel *handle_model(StwProcedure *handle, Job *job, GError **error);
const Tracking *handle_tracking(StwProcedure *handle, Job *job, GError **error);
const Backbone *handle_backbone(StwProcedure *handle, int stream, Job *job, GError **error);

/* The index of the stream with that name or ending, or -1 and an error. Without a name, frames are
 * the first camera's and rows the first table's. */
int handle_find_stream(const StwProcedure *handle, const char *name, bool frames, GError **error);

/* Fails for NULL. */
bool handle_need_place(const void *place, GError **error);
