/* Several streams side by side in one matrix, each weighted by how much it tells.
 * docs/methods/streams.md explains it. */
#pragma once

#include "base/recording.h"
#include "base/tensors.h"

typedef struct {
    int first, count;
} Columns;

/* The recordings' features have the streams' reduced columns side by side, with NAN where a stream
 * is missing. This adds tensors named "reduce.join.*" to the model. */
bool join_fit(Tensors *model, const GPtrArray *recordings, const int *widths, const double *rates,
              int count, GError **error);
/* Weights such features in place, and fills what is missing from what is there. */
bool join_apply(const Tensors *model, Matrix features, GError **error);

/* The streams of a model; 1 where nothing was joined. */
int join_count(const Tensors *model);
/* Where a stream lies in features of that width. It has no columns if the model is damaged. */
Columns join_columns(const Tensors *model, int stream, int width);
/* Its share of the joined features' variance. */
double join_share(const Tensors *model, int stream);

/* Allocates the features that the same recording would have if it ran backwards. */
bool join_reverse(Matrix *reversed, Matrix features, const Tensors *model, GError **error);

/* A flag for each column: those of the fastest streams that have a say. NULL where none is slower.
 */
bool *join_fast_columns_new(const Tensors *model, int width);

/* Rows of equal stretches of time, for a few recordings one after another. */
enum { JOIN_SLICES = 64, JOIN_RECORDINGS = 48 };

/* Allocates the predictions of targets from sample, each recording's by a ridge regression that was
 * fitted without it. Both have JOIN_SLICES rows a recording, and at least two recordings. */
bool predict_held_out(Matrix sample, Matrix targets, Matrix *predicted, GError **error);
/* slices (JOIN_SLICES x columns.count) gets those columns, pooled and centred. False when the
 * stream is missing throughout. */
bool slice_columns(Matrix slices, Matrix features, Columns columns);

/* A copy whose rows are as lone pictures would give them. model may be NULL. */
bool join_without_motion(Matrix *still, Matrix features, const Tensors *model, GError **error);
