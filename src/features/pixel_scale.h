/* How a model wants its pixels, as a preprocessor_config.json of `transformers` says it. */
#pragma once

#include "base/error.h"
#include "base/json.h"

/* Of each colour, from 0 to 1. */
typedef struct {
    float mean[3], deviation[3];
} PixelScale;

/* What the object leaves out is ImageNet's. Messages start with path. */
bool pixel_scale_from_json(PixelScale *scale, const json_t *object, const char *path,
                           GError **error);
/* From that file in a folder. Without a folder or the file it is ImageNet's. */
bool pixel_scale_read(PixelScale *scale, const char *folder, GError **error);
bool pixel_scale_is_usual(PixelScale scale);
