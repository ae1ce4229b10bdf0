#include "nn/safetensors.h"

#include "base/half.h"
#include "base/json.h"
#include "base/limits.h"

#include <stdlib.h>

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

struct Safetensors {
    char *path;
    GBytes *bytes;
    json_t *header; /* owns the tensors' names and types */
    StoredTensor *tensors;
    int count;
};

static bool damaged(const Safetensors *file, const char *cause, GError **error) {
    return fail(error, ERROR_INPUT,
                "%s is not a whole safetensors file (%s); restore it from a copy", file->path,
                cause);
}

/* Type names end in their width: F32, BF16, U8. BOOL and F8_E4M3 are one byte. */
static size_t element_size(const char *type) {
    static const char *const widths[] = {"64", "32", "16"};
    for (size_t i = 0; i < G_N_ELEMENTS(widths); i++)
        if (g_str_has_suffix(type, widths[i]))
            return 8 >> i;
    return 1;
}

static bool parse_entry(json_t *entry, const char *data, size_t size, StoredTensor *tensor) {
    json_t *shape = NULL;
    json_int_t begin = 0, end = 0;
    if (json_unpack(entry, "{ss so s[II!]}", "dtype", &tensor->type, "shape", &shape,
                    "data_offsets", &begin, &end) != 0 ||
        !json_is_array(shape) || json_array_size(shape) > SAFETENSORS_MAX_RANK || begin < 0 ||
        end < begin || (uint64_t)end > size)
        return false;
    tensor->rank = (int)json_array_size(shape);
    tensor->bytes = data + begin;
    tensor->size = element_size(tensor->type);
    for (int axis = 0; axis < tensor->rank; axis++) {
        const json_t *length = json_array_get(shape, axis);
        tensor->shape[axis] = json_integer_value(length);
        if (!json_is_integer(length) || tensor->shape[axis] < 0 ||
            !g_size_checked_mul(&tensor->size, tensor->size, tensor->shape[axis]))
            return false;
    }
    return tensor->size == (size_t)(end - begin);
}

static int compare_tensors(const void *a, const void *b) {
    return strcmp(((const StoredTensor *)a)->name, ((const StoredTensor *)b)->name);
}

static bool parse(Safetensors *file, GError **error) {
    size_t size = 0;
    const char *bytes = g_bytes_get_data(file->bytes, &size);
    uint64_t length = 0;
    if (size < sizeof length)
        return damaged(file, "it is too short", error);
    memcpy(&length, bytes, sizeof length);
    bytes += sizeof length;
    size -= sizeof length;
    if (length > size || length > LIMIT_HEADER)
        return damaged(file, "its header is longer than the file, or than 16 MB", error);
    file->header = json_loadb(bytes, length, JSON_REJECT_DUPLICATES, NULL);
    if (!json_is_object(file->header))
        return damaged(file, "its header is not a JSON object", error);
    json_object_del(file->header, "__metadata__");
    file->tensors = alloc_new(StoredTensor, json_object_size(file->header), error);
    if (!file->tensors)
        return false;
    size_t claimed = 0;
    const char *name = NULL;
    json_t *entry = NULL;
    json_object_foreach(file->header, name, entry) {
        StoredTensor *tensor = &file->tensors[file->count++];
        tensor->name = name;
        if (!parse_entry(entry, bytes + length, size - length, tensor) ||
            (claimed += tensor->size) > size - length)
            return damaged(file, "a tensor's shape and bytes disagree", error);
    }
    qsort(file->tensors, file->count, sizeof(StoredTensor), compare_tensors);
    return true;
}

Safetensors *safetensors_parse(GBytes *bytes, const char *path, GError **error) {
    g_autoptr(Safetensors) file = g_new0(Safetensors, 1);
    file->path = g_strdup(path);
    file->bytes = g_bytes_ref(bytes);
    return parse(file, error) ? g_steal_pointer(&file) : NULL;
}

Safetensors *safetensors_open(const char *path, GError **error) {
    g_autoptr(GMappedFile) mapped = g_mapped_file_new(path, false, error);
    if (!mapped)
        return NULL;
    g_autoptr(GBytes) bytes = g_mapped_file_get_bytes(mapped);
    return safetensors_parse(bytes, path, error);
}

void safetensors_free(Safetensors *file) {
    if (!file)
        return;
    g_free(file->path);
    g_bytes_unref(file->bytes);
    json_decref(file->header);
    g_free(file->tensors);
    g_free(file);
}

const StoredTensor *safetensors_find(const Safetensors *file, const char *name) {
    return bsearch(&(StoredTensor){.name = name}, file->tensors, file->count, sizeof(StoredTensor),
                   compare_tensors);
}

bool safetensors_read(const Safetensors *file, const char *name, Matrix *matrix, GError **error) {
    const StoredTensor *tensor = safetensors_find(file, name);
    if (!tensor)
        return fail(error, ERROR_INPUT, "%s has no tensor '%s'; is it the right file?", file->path,
                    name);
    bool single = g_str_equal(tensor->type, "F32"), half = g_str_equal(tensor->type, "F16");
    if (!single && !half && !g_str_equal(tensor->type, "BF16"))
        return fail(error, ERROR_INPUT, "%s: the tensor '%s' is %s; save it as F32, F16 or BF16",
                    file->path, name, tensor->type);
    double rows = tensor->rank > 1 ? (double)tensor->shape[0] : 1, cols = 1;
    for (int axis = tensor->rank > 1; axis < tensor->rank; axis++)
        cols *= (double)tensor->shape[axis];
    if (rows > G_MAXINT || cols > G_MAXINT)
        return damaged(file, "a tensor is too large", error);
    if (!matrix_alloc(matrix, (int)rows, (int)cols, error))
        return false;
    if (single) {
        memcpy(matrix->data, tensor->bytes, tensor->size);
        return true;
    }
    for (size_t i = 0; i < matrix_size(*matrix); i++) {
        uint16_t bits = 0;
        memcpy(&bits, (const char *)tensor->bytes + 2 * i, 2);
        matrix->data[i] = half ? half_to_float(bits) : float_from_bits((uint32_t)bits << 16);
    }
    return true;
}

Tensors *safetensors_read_all(const Safetensors *file, GError **error) {
    g_autoptr(Tensors) tensors = tensors_new();
    for (int i = 0; i < file->count; i++) {
        Matrix matrix = {0};
        if (!safetensors_read(file, file->tensors[i].name, &matrix, error))
            return NULL;
        tensors_take(tensors, file->tensors[i].name, &matrix);
    }
    return g_steal_pointer(&tensors);
}

GBytes *safetensors_encode(const StoredTensor *tensors, int count, GError **error) {
    g_autoptr(json_t) header = json_object();
    size_t size = 0;
    for (const StoredTensor *tensor = tensors; tensor < tensors + count; tensor++) {
        json_t *shape = json_array();
        for (int axis = 0; axis < tensor->rank; axis++)
            json_array_append_new(shape, json_integer(tensor->shape[axis]));
        json_int_t begin = (json_int_t)size;
        size += tensor->size;
        json_object_set_new(header, tensor->name,
                            json_pack("{ss so s[II]}", "dtype", tensor->type, "shape", shape,
                                      "data_offsets", begin, (json_int_t)size));
    }
    /* Spaces pad the header, so that the data is aligned. */
    uint64_t length = (json_dumpb(header, NULL, 0, JSON_COMPACT) + 7) / 8 * 8;
    size += sizeof length + length;
    char *bytes = alloc_new(char, size, error);
    if (!bytes)
        return NULL;
    memcpy(bytes, &length, sizeof length);
    char *at = memset(bytes + sizeof length, ' ', length);
    json_dumpb(header, at, length, JSON_COMPACT);
    at += length;
    for (int i = 0; i < count; at += tensors[i++].size)
        if (tensors[i].size)
            memcpy(at, tensors[i].bytes, tensors[i].size);
    return g_bytes_new_take(bytes, size);
}

GBytes *safetensors_encode_all(const Tensors *tensors, GError **error) {
    g_autofree const char **names = tensors_names_new(tensors);
    int count = (int)g_strv_length((char **)names);
    g_autofree StoredTensor *stored = alloc_new(StoredTensor, count, error);
    if (!stored)
        return NULL;
    for (int i = 0; i < count; i++)
        stored[i] = stored_matrix(names[i], tensors_find(tensors, names[i]));
    return safetensors_encode(stored, count, error);
}

StoredTensor stored_matrix(const char *name, Matrix matrix) {
    return (StoredTensor){name,        "F32",
                          2,           {matrix.rows, matrix.cols},
                          matrix.data, matrix_size(matrix) * sizeof(float)};
}
