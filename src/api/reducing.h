/* From prepared recordings to their reduced features: each stream is reduced by itself, and several
 * are then joined. */
#pragma once

#include "base/limits.h"
#include "base/tensors.h"
#include "features/streams.h"

/* A BlockVisitor, whose data is a Reducing. */
typedef struct {
    const Tensors *model;
    Matrix *reduced;
} Reducing;
bool reduce_block(RowBlock block, void *data, GError **error);

/* Each stream's reducer. It borrows the model. */
typedef struct {
    const Tensors *model;
    int count, width;
    Tensors *own[LIMIT_STREAMS]; /* of several streams */
    int widths[LIMIT_STREAMS];
} Reducers;

bool reducers_open(Reducers *reducers, const Tensors *model, int count, GError **error);
void reducers_clear(Reducers *reducers);
const Tensors *reducers_at(const Reducers *reducers, int stream);

/* These give a recording its parts' reduced rows side by side, as join_apply takes them. */
bool reducers_begin(const Reducers *reducers, Recording *recording, GError **error);
void reducers_place(const Reducers *reducers, Recording *recording, int stream,
                    const Recording *part, Matrix rows);
void reducers_end(const Reducers *reducers, Recording *recording);

/* Adds the reducer to the model, and fills the recordings' features and thumbnails. */
bool reducing_fit(const Streams *streams, GPtrArray *recordings, Tensors *model,
                  const Settings *settings, Job *job, GError **error);
/* The same with a model's reducer. No recording's full features are ever held. */
bool reducing_apply(const Streams *streams, GPtrArray *recordings, const Tensors *model,
                    bool with_thumbnails, Job *job, GError **error);
