/* The safetensors format: a JSON header, then the tensors' bytes. */
#pragma once

#include "base/tensors.h"

/* A checked file, mapped into memory. */
typedef struct Safetensors Safetensors;

enum { SAFETENSORS_MAX_RANK = 8 };

typedef struct {
    const char *name;
    const char *type; /* "F32", "U8"... */
    int rank;
    int64_t shape[SAFETENSORS_MAX_RANK];
    const void *bytes; /* not aligned */
    size_t size;
} StoredTensor;

Safetensors *safetensors_open(const char *path, GError **error);
/* The same for bytes in memory; path is only for messages. */
Safetensors *safetensors_parse(GBytes *bytes, const char *path, GError **error);
void safetensors_free(Safetensors *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Safetensors, safetensors_free)

/* NULL when there is no such tensor. */
const StoredTensor *safetensors_find(const Safetensors *file, const char *name);

/* Copies a tensor of F32, F16 or BF16: its first axis is the rows, unless it is the only one. */
bool safetensors_read(const Safetensors *file, const char *name, Matrix *matrix, GError **error);
Tensors *safetensors_read_all(const Safetensors *file, GError **error);

/* A file's bytes, with the tensors in the order given. */
GBytes *safetensors_encode(const StoredTensor *tensors, int count, GError **error);
GBytes *safetensors_encode_all(const Tensors *tensors, GError **error);

/* A view of a matrix as an F32 tensor. */
StoredTensor stored_matrix(const char *name, Matrix matrix);
