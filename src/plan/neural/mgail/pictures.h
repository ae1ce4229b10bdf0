/* Observations' pictures as the context's encoder takes them: less the mean picture, and scaled to
 * a mean square of 1. From a still camera it would otherwise learn little but the background. */
#pragma once

#include "plan/neural/batch.h"

/* Views of two tensors. mean.data is NULL for a model that does not use pictures. */
typedef struct {
    Matrix mean, scale;
} PictureNorm;

bool picture_norm_find(const Tensors *tensors, PictureNorm *norm, GError **error);
/* A row for each observation. */
Node *picture_norm_see(PictureNorm norm, Tape *tape, const Observation *observations, int count,
                       GError **error);

/* The picture of each observation of the demonstrations, decoded once and kept at a byte a value.
 */
typedef struct {
    int count;
    int8_t *pixels;
} PictureCache;

/* It adds the pictures' norm to the tensors. */
bool picture_cache_init(PictureCache *cache, const PlannerProblem *problem, Tensors *tensors,
                        GError **error);
void picture_cache_clear(PictureCache *cache);

/* Each window's start, then each window's goal. */
Node *picture_cache_ends(const PictureCache *cache, PictureNorm norm, Tape *tape,
                         const Batch *batch);
