/* A procedure's recordings on disk. Recording N has the tensors N.features, N.jpeg (all its
 * thumbnails, end to end) and N.thumbnails (for each, its time and its size in bytes). */
#include "procedure/stored.h"

#include "base/files.h"
#include "base/limits.h"
#include "nn/safetensors.h"

#include <string.h>

static const char *const KIND_NAMES[] = {
    [RECORDING_VIDEO] = "video", [RECORDING_PICTURES] = "pictures", [RECORDING_TABLE] = "table"};

const char *const OPTIONAL_RECORDING_MEMBERS[] = {"task",   "columns", "chapters", "stream",
                                                  "offset", "parts",   NULL};

/* Both paths are kept: one holds when the folder moves alone, the other when it moves with the
 * recordings. */
static json_t *describe(const Recording *recording, const char *folder) {
    g_autofree char *absolute = g_canonicalize_filename(recording->path, NULL);
    g_autofree char *relative = path_relative_new(absolute, folder);
    return json_pack("{ss ss so so ss* sf sf sf sf sO* sO* ss* so*}", "name", recording->name,
                     "kind", KIND_NAMES[recording->kind], "file", json_text(absolute),
                     "relative_file", json_text(relative), "task", recording->task, "start",
                     recording->start, "end", recording->end, "rate", recording->rate, "frame_rate",
                     recording->frame_rate, "columns", recording->columns, "chapters",
                     recording->chapters, "stream", recording->stream, "offset",
                     recording->offset ? json_real(recording->offset) : NULL);
}

json_t *recordings_describe(const Procedure *procedure) {
    json_t *list = json_array();
    for (int i = 0; i < (int)procedure->recordings->len; i++) {
        const Recording *recording = recordings_at(procedure->recordings, i);
        json_t *object = describe(recording, procedure->folder);
        json_array_append_new(list, object);
        if (!recording->parts)
            continue;
        json_t *parts = json_array();
        for (int p = 0; p < (int)recording->parts->len; p++)
            json_array_append_new(parts,
                                  describe(recordings_at(recording->parts, p), procedure->folder));
        json_object_set_new(object, "parts", parts);
    }
    return list;
}

typedef struct {
    double time, size;
} ThumbnailEntry;

static void *keep(GPtrArray *kept, void *memory) {
    g_ptr_array_add(kept, memory);
    return memory;
}

static bool describe_tensors(const Recording *recording, int index, StoredTensor *tensors,
                             GPtrArray *kept, GError **error) {
    int count = (int)recording->thumbnails->len;
    const Thumbnail *thumbnails = (const Thumbnail *)recording->thumbnails->data;
    size_t total = 0;
    for (int i = 0; i < count; i++)
        total += g_bytes_get_size(thumbnails[i].jpeg);
    ThumbnailEntry *entries = keep(kept, alloc_new(ThumbnailEntry, count, error));
    char *jpegs = entries ? keep(kept, alloc_new(char, total, error)) : NULL;
    if (!jpegs)
        return false;
    size_t offset = 0;
    for (int i = 0; i < count; i++) {
        size_t size = g_bytes_get_size(thumbnails[i].jpeg);
        memcpy(jpegs + offset, g_bytes_get_data(thumbnails[i].jpeg, NULL), size);
        entries[i] = (ThumbnailEntry){thumbnails[i].time, (double)size};
        offset += size;
    }
    tensors[0] =
        stored_matrix(keep(kept, g_strdup_printf("%d.features", index)), recording->features);
    tensors[1] = (StoredTensor){keep(kept, g_strdup_printf("%d.thumbnails", index)),
                                "F64",
                                2,
                                {count, 2},
                                entries,
                                count * sizeof *entries};
    tensors[2] = (StoredTensor){
        keep(kept, g_strdup_printf("%d.jpeg", index)), "U8", 1, {(int64_t)total}, jpegs, total};
    return true;
}

static int compare_types(const void *left, const void *right) {
    const StoredTensor *a = left, *b = right;
    static const char order[] = "F64 F32 U8";
    ptrdiff_t by_type = strstr(order, a->type) - strstr(order, b->type);
    return by_type ? (int)by_type : strcmp(a->name, b->name);
}

GBytes *recordings_encode(const GPtrArray *recordings, GError **error) {
    int count = 3 * (int)recordings->len;
    g_autoptr(GPtrArray) kept = g_ptr_array_new_with_free_func(g_free);
    g_autofree StoredTensor *tensors = alloc_new(StoredTensor, count, error);
    if (!tensors)
        return NULL;
    for (int i = 0; i < (int)recordings->len; i++)
        if (!describe_tensors(recordings_at(recordings, i), i, tensors + 3 * i, kept, error))
            return NULL;
    /* Widest first, so that every tensor is aligned for other readers. */
    qsort(tensors, count, sizeof *tensors, compare_types);
    return safetensors_encode(tensors, count, error);
}

static Recording *file_from_json(json_t *object, const char *folder) {
    const char *name = NULL, *kind_name = NULL, *file = NULL, *relative = NULL, *task = NULL;
    double start = 0, end = 0, rate = 0, frame_rate = 0;
    if (json_unpack(object, "{ss ss ss ss s?s sF sF sF sF}", "name", &name, "kind", &kind_name,
                    "file", &file, "relative_file", &relative, "task", &task, "start", &start,
                    "end", &end, "rate", &rate, "frame_rate", &frame_rate) != 0 ||
        start < 0 || end <= start || end > LIMIT_SECONDS || rate * LIMIT_SECONDS < 1 ||
        frame_rate < 0)
        return NULL;
    size_t kind = 0;
    while (kind < G_N_ELEMENTS(KIND_NAMES) && !g_str_equal(KIND_NAMES[kind], kind_name))
        kind++;
    if (kind == G_N_ELEMENTS(KIND_NAMES))
        return NULL;
    g_autofree char *base = g_canonicalize_filename(folder, NULL);
    g_autofree char *beside = g_canonicalize_filename(relative, base);
    Recording *recording = recording_new(
        name, g_file_test(beside, G_FILE_TEST_EXISTS) ? beside : file, (RecordingKind)kind);
    recording->task = g_strdup(task);
    if (json_is_object(json_object_get(object, "columns")))
        recording->columns = json_incref(json_object_get(object, "columns"));
    if (json_is_array(json_object_get(object, "chapters")))
        recording->chapters = json_incref(json_object_get(object, "chapters"));
    recording->start = start;
    recording->end = end;
    recording->rate = rate;
    recording->frame_rate = frame_rate;
    recording->stream = g_strdup(json_get_text(object, "stream"));
    recording->offset = json_number_value(json_object_get(object, "offset"));
    return recording;
}

static Recording *recording_from_json(json_t *object, const char *folder) {
    g_autoptr(Recording) recording = file_from_json(object, folder);
    const json_t *parts = json_object_get(object, "parts");
    if (recording && json_array_size(parts) > 0)
        recording->parts = recordings_new();
    for (size_t i = 0; recording && i < json_array_size(parts); i++) {
        Recording *part = file_from_json(json_array_get(parts, i), folder);
        if (!part)
            return NULL;
        g_ptr_array_add(recording->parts, part);
    }
    return g_steal_pointer(&recording);
}

static bool restore_thumbnails(Recording *recording, int index, const Safetensors *file) {
    g_autofree char *entries_name = g_strdup_printf("%d.thumbnails", index);
    g_autofree char *jpegs_name = g_strdup_printf("%d.jpeg", index);
    const StoredTensor *entries = safetensors_find(file, entries_name);
    const StoredTensor *jpegs = safetensors_find(file, jpegs_name);
    if (!entries || !jpegs)
        return false;
    size_t offset = 0;
    for (size_t i = 0; i < entries->size / sizeof(ThumbnailEntry); i++) {
        ThumbnailEntry entry;
        memcpy(&entry, (const char *)entries->bytes + i * sizeof entry, sizeof entry);
        if (!isfinite(entry.time) ||
            !(entry.size >= 1 && entry.size <= (double)(jpegs->size - offset)))
            return false;
        Thumbnail thumbnail = {
            entry.time, g_bytes_new((const char *)jpegs->bytes + offset, (size_t)entry.size)};
        g_array_append_val(recording->thumbnails, thumbnail);
        offset += (size_t)entry.size;
    }
    return true;
}

/* Its rows must fill its time, give or take the last, and be as wide as the others'. */
static bool features_fit(const Recording *recording, const Recording *first) {
    Matrix features = recording->features;
    double rows = (recording->end - recording->start) * recording->rate;
    return matrix_size(features) > 0 && features.cols == first->features.cols &&
           fabs(rows - features.rows) <= 2;
}

bool recordings_restore(Procedure *procedure, const json_t *list, GBytes *bytes, const char *path,
                        GError **error) {
    g_autoptr(Safetensors) file = safetensors_parse(bytes, path, error);
    if (!file)
        return false;
    for (int i = 0; i < (int)json_array_size(list); i++) {
        Recording *recording = recording_from_json(json_array_get(list, i), procedure->folder);
        if (recording) {
            g_ptr_array_add(procedure->recordings, recording);
            g_autofree char *name = g_strdup_printf("%d.features", i);
            if (!safetensors_read(file, name, &recording->features, error))
                return false;
        }
        if (!recording || !restore_thumbnails(recording, i, file) ||
            !features_fit(recording, recordings_at(procedure->recordings, 0)))
            return fail(error, ERROR_INPUT,
                        "%s/" MANIFEST_FILE ": recording number %d is not as stepwise wrote it; "
                        "restore the file, or learn again with --force",
                        procedure->folder, i + 1);
    }
    return true;
}
