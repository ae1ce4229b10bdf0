/* The shape of a DINOv2 model, from the config.json that `transformers` writes. */
#pragma once

#include "features/pixel_scale.h"

typedef struct {
    int width;  /* of a token */
    int hidden; /* of the MLP */
    int heads, layers;
    int patch;      /* its side, in pixels */
    int table_side; /* of the table of positions, in patches */
    float epsilon;
    bool qkv_bias;
} Dinov2Config;

bool dinov2_config_read(Dinov2Config *config, const char *path, GError **error);
