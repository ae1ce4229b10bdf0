/* A DINOv2 model, packed for one frame size and one precision.
 *
 * Whatever is linear is folded into the weights beside it: the pixels' normalisation, the gain and
 * shift of each block's LayerNorms, its LayerScales, and the scale of the attention scores. */
#pragma once

#include "features/backbone.h"
#include "features/dinov2/config.h"
#include "math/quantised.h"

/* Attention and merging grow with the square of this. It allows frames of 1,260 pixels square. */
enum { DINOV2_MOST_PATCHES = 8192 };

typedef struct {
    WholeColumns qkv; /* the queries are scaled so that scores are in powers of two */
    WholeColumns projection, expansion, contraction;
} Dinov2Block;

typedef struct {
    Dinov2Config config;
    PixelScale pixels;
    BackboneOptions options;
    int across, down;     /* patches */
    Arithmetic fine;      /* 16 bits: patches, attention */
    Arithmetic weighted;  /* the blocks' weights; 8 bits when the precision is fast */
    WholeColumns patches; /* takes a patch's RGB bytes less 128, line by line */
    Matrix positions;     /* the class token, then what is added to each patch */
    Dinov2Block *blocks;
    Matrix gain, shift; /* of the last LayerNorm */
    Arena *arena;
} Dinov2Model;

Dinov2Model *dinov2_model_load(const char *config_path, const char *weights_path, PixelScale pixels,
                               BackboneOptions options, Job *job, GError **error);
void dinov2_model_free(Dinov2Model *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dinov2Model, dinov2_model_free)

static inline int dinov2_patch_depth(const Dinov2Config *config) {
    return round_up_to(3 * config->patch * config->patch, LANES);
}
