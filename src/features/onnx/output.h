/* A model's output: what its axes mean, and the row that it is pooled into. */
#pragma once

#include "features/onnx/input.h"

/* Every output is seen as `extra` tokens, and then times x down x across patches. */
typedef struct {
    int extra, times, down, across, channels;
    bool channels_first;
} OnnxOutput;

/* The one that the notes name, or else the one with the most axes. */
bool onnx_output_choose(int *index, const OnnxSession *session, const OnnxNotes *notes,
                        GError **error);
/* From a result, since models often leave their outputs' shapes open. */
bool onnx_output_plan(OnnxOutput *output, OnnxTensor result, const OnnxInput *input, int patch,
                      const char *path, GError **error);

int onnx_output_columns(OnnxOutput output, int grid);
/* The class token or the mean of all; then, if there are several patches, the mean in each cell. */
void onnx_output_pool(OnnxOutput output, OnnxTensor result, int grid, float *row);
