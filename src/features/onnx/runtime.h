/* ONNX Runtime, through its C API. It is loaded when first needed, so that it is no dependency. */
#pragma once

#include "base/error.h"

#include <stdint.h>

enum { ONNX_MOST_AXES = 8 };
/* ONNX's own numbers. */
typedef enum { ONNX_FLOAT = 1, ONNX_UINT8 = 2, ONNX_HALF = 10 } OnnxType;

typedef struct {
    int type; /* 0 for what is no tensor */
    int axes;
    int64_t shape[ONNX_MOST_AXES]; /* negative where the model leaves it open */
    void *values;
} OnnxTensor;

/* "[1, 3, ?, ?]" */
char *onnx_shape_new(OnnxTensor tensor);
size_t onnx_count(OnnxTensor tensor);

/* Threads may share one. Each run stays on its caller's thread. */
typedef struct {
    char *path;
    GPtrArray *input_names, *output_names;
    GArray *inputs, *outputs; /* of OnnxTensor, without values */
    void *session;
} OnnxSession;

OnnxSession *onnx_session_open(const char *path, bool cuda, GError **error);
void onnx_session_free(OnnxSession *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OnnxSession, onnx_session_free)

typedef struct {
    OnnxTensor tensor;
    void *owner;
} OnnxResult;

/* Gives the first input, and computes one output. */
bool onnx_run(const OnnxSession *session, OnnxTensor input, int output, OnnxResult *result,
              GError **error);
void onnx_result_clear(OnnxResult *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OnnxResult, onnx_result_clear)
