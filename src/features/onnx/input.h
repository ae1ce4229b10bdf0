/* A model's input: what its axes mean, and frames put into it. */
#pragma once

#include "features/onnx/notes.h"
#include "features/onnx/runtime.h"

typedef struct {
    OnnxTensor tensor;              /* its whole shape, without values */
    int time, colour, down, across; /* the axes; time is 0 in a model of pictures */
    PixelScale scale;
} OnnxInput;

/* A size or clip that the options leave at 0 becomes the model's. */
bool onnx_input_plan(OnnxInput *input, const OnnxSession *session, const OnnxNotes *notes,
                     BackboneOptions *options, GError **error);
/* From frames of packed RGB, one after another. */
void onnx_input_fill(const OnnxInput *input, const uint8_t *frames, void *values);
