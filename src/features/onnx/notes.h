/* What an .onnx file does not say about its model, from the JSON files beside it. */
#pragma once

#include "features/backbone.h"
#include "features/pixel_scale.h"

typedef struct {
    bool has_scale;
    PixelScale scale;
    /* The rest are zeros when not given. */
    FrameSize size;
    int frames, patch;
    char output[256];
} OnnxNotes;

bool onnx_notes_read(OnnxNotes *notes, const char *model, GError **error);
/* The error that asks for the scale. */
bool onnx_notes_ask(const char *model, GError **error);
