/* A frame cut into patches, and which of them have changed. */
#pragma once

#include "features/dinov2/model.h"

typedef struct {
    const Dinov2Model *model;
    int depth;
    uint8_t *kept; /* each patch's RGB bytes, line by line, from when it last counted as changed */
    int *changed;  /* the tokens that the last frame changed; the class token, 0, comes first */
    int changes;
} Patches;

bool patches_alloc(Patches *patches, const Dinov2Model *model, Arena *arena, GError **error);

/* Takes the patches that differ from those kept by more than a camera's noise, or all of them. */
void patches_update(Patches *patches, const uint8_t *pixels, bool all);

/* What the model's patch weights take for a token: dinov2_patch_depth numbers. */
void patches_read(const Patches *patches, int token, float *out);
