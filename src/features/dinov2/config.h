/* The shape of a DINOv2 model, from the config.json that `transformers` writes. */
#pragma once

#include "base/error.h"

typedef struct {
    int width;  /* of a token */
    int hidden; /* of the MLP */
    int heads, layers;
    int patch;      /* its side, in pixels */
    int table_side; /* of the table of positions, in patches */
    float epsilon;
    bool qkv_bias;
} Dinov2Config;

/* Of each colour, from 0 to 1. */
typedef struct {
    float mean[3], deviation[3];
} PixelScale;

bool dinov2_config_read(Dinov2Config *config, const char *path, GError **error);

/* From the preprocessor_config.json in a folder. Without a folder or that file it is ImageNet's. */
bool pixel_scale_read(PixelScale *scale, const char *folder, GError **error);
bool pixel_scale_is_usual(PixelScale scale);
