/* A small head, trained on pairs of recordings so that the same moment of the task lies close. */
#pragma once

#include "base/job.h"
#include "base/settings.h"
#include "base/tensors.h"

/* Adds the tables of Setting that the head and its losses have. */
void embedding_list_settings(GPtrArray *tables);

/* A name is "opel", "tcc", "lav", "cnc", or a sum of losses such as "ot+tcc". */
bool embedding_check_name(const char *name, GError **error);

typedef struct {
    const char *name;
    int count;
    const Matrix *features; /* reduced, for each recording */
    int steps;
    const Settings *settings;
    Job *job;
} EmbeddingProblem;

/* Adds tensors named "embedding.*" to the model. The object `training` gets "pairs", "losses"
 * along the way, and the held-out "alignment" and "alignment_before", which may be null. */
bool embedding_fit(const EmbeddingProblem *problem, Tensors *model, json_t *training,
                   GError **error);
/* Embeds a whole recording. May be called from several threads. */
bool embedding_apply(const Tensors *model, const Settings *settings, Matrix features,
                     Matrix *embedded, GError **error);
