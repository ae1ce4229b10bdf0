#include "features/dinov2/patches.h"

#include <string.h>

/* The root-mean-square difference, in levels of 255, up to which a patch has not changed. A larger
 * one saves more work and misses fainter movements. */
enum { NOISE = 4 };

bool patches_alloc(Patches *patches, const Dinov2Model *model, Arena *arena, GError **error) {
    int tokens = model->positions.rows;
    *patches = (Patches){model, 3 * model->config.patch * model->config.patch};
    patches->kept = arena_array(arena, (size_t)tokens * patches->depth, 1, error);
    if (patches->kept)
        patches->changed = arena_array(arena, tokens, sizeof(int), error);
    return patches->changed != NULL;
}

static uint8_t *kept_patch(const Patches *patches, int token) {
    return patches->kept + (size_t)(token - 1) * patches->depth;
}

static int squared_difference(const uint8_t *a, const uint8_t *b, size_t size) {
    int sum = 0;
    for (size_t i = 0; i < size; i++)
        sum += (a[i] - b[i]) * (a[i] - b[i]);
    return sum;
}

void patches_update(Patches *patches, const uint8_t *pixels, bool all) {
    const Dinov2Model *model = patches->model;
    size_t side = model->config.patch, line = 3 * side;
    size_t stride = 3 * (size_t)model->options.size.width;
    patches->changes = 1;
    for (int patch = 0; patch < model->across * model->down; patch++) {
        const uint8_t *corner =
            pixels + patch / model->across * side * stride + patch % model->across * line;
        uint8_t *kept = kept_patch(patches, 1 + patch);
        int difference = 0;
        for (size_t y = 0; y < side; y++)
            difference += squared_difference(kept + y * line, corner + y * stride, line);
        if (!all && difference <= NOISE * NOISE * patches->depth)
            continue;
        for (size_t y = 0; y < side; y++)
            memcpy(kept + y * line, corner + y * stride, line);
        patches->changed[patches->changes++] = 1 + patch;
    }
}

void patches_read(const Patches *patches, int token, float *out) {
    const uint8_t *kept = kept_patch(patches, token);
    for (int i = 0; i < patches->depth; i++)
        out[i] = (float)(kept[i] - 128);
    for (int i = patches->depth; i < dinov2_patch_depth(&patches->model->config); i++)
        out[i] = 0;
}
