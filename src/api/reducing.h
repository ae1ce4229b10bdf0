/* From prepared recordings to their reduced features: each stream is reduced by itself, and several
 * are then joined. */
#pragma once

#include "base/tensors.h"
#include "features/streams.h"

/* A BlockVisitor, whose data is a Reducing. */
typedef struct {
    const Tensors *model;
    Matrix *reduced;
} Reducing;
bool reduce_block(RowBlock block, void *data, GError **error);

/* Adds the reducer to the model, and fills the recordings' features and thumbnails. */
bool reducing_fit(const Streams *streams, GPtrArray *recordings, Tensors *model,
                  const Settings *settings, Job *job, GError **error);
/* The same with a model's reducer. No recording's full features are ever held. */
bool reducing_apply(const Streams *streams, GPtrArray *recordings, const Tensors *model,
                    bool with_thumbnails, Job *job, GError **error);
