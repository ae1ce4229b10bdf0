/* Features from rows or frames that a caller holds, as the same in a file would give them. */
#pragma once

#include "base/matrix.h"
#include "features/recipe.h"
#include "features/row_block.h"

/* Either rows, or frames of height x width x 3 bytes. */
typedef struct {
    size_t count;
    double rate; /* of them a second; 0 is what the recipe takes files to have */
    const float *rows;
    size_t columns;
    const uint8_t *frames;
    size_t width, height;
} Held;

bool held_check_shape(Held held, const Recipe *recipe, GError **error);

/* A recording without a file or features yet. It fails on what does not fit the recipe. */
Recording *held_recording_new(Held held, const Recipe *recipe, GError **error);

/* Visits the recording's features in order. Frames need the recipe's backbone. */
bool held_scan(Held held, const Recording *recording, const Recipe *recipe,
               const Backbone *backbone, Job *job, BlockVisitor visit, void *data, GError **error);
