/* Files named after their content: writing one never harms the procedure that is there, and
 * damage to one is always noticed. */
#include "procedure/stored.h"

#include "base/files.h"
#include "features/cache.h"

#include <string.h>
#include <unistd.h>

enum { DIGEST_LENGTH = 16 };

char *digest_new(const void *data, size_t size) {
    char *digest = g_compute_checksum_for_data(G_CHECKSUM_SHA256, data, size);
    digest[DIGEST_LENGTH] = '\0';
    return digest;
}

/* For tensors, which are checked at every opening: many times as fast as SHA-256. */
static char *quick_digest_new(const void *data, size_t size) {
    return g_strndup(hash_bytes(data, size).text, DIGEST_LENGTH);
}

static bool has_digest(const char *path, GMappedFile *file, char *(*make)(const void *, size_t)) {
    g_autofree char *digest =
        make(g_mapped_file_get_contents(file), g_mapped_file_get_length(file));
    return g_str_has_prefix(strrchr(path, '-') + 1, digest);
}

char *part_name_new(const char *kind, const char *extension, const void *data, size_t size) {
    g_autofree char *digest = g_str_equal(extension, "safetensors") ? quick_digest_new(data, size)
                                                                    : digest_new(data, size);
    return g_strdup_printf("%s-%s.%s", kind, digest, extension);
}

bool is_part_name(const char *name) {
    static GRegex *pattern;
    if (g_once_init_enter(&pattern))
        g_once_init_leave(&pattern,
                          g_regex_new("^((model|recordings|planner)-[0-9a-f]{16}\\.safetensors|"
                                      "(segments|marks|transcripts|outline)-[0-9a-f]{16}\\.csv|"
                                      "labels-[0-9a-f]{16}\\.txt)\\z",
                                      G_REGEX_RAW, 0, NULL));
    return name && g_regex_match(pattern, name, 0, NULL);
}

GBytes *part_read(const char *path, GError **error) {
    g_autoptr(GError) cause = NULL;
    g_autoptr(GMappedFile) mapped = g_mapped_file_new(path, false, &cause);
    if (mapped &&
        (has_digest(path, mapped, quick_digest_new) || has_digest(path, mapped, digest_new)))
        return g_mapped_file_get_bytes(mapped);
    bool missing = g_error_matches(cause, G_FILE_ERROR, G_FILE_ERROR_NOENT);
    if (cause && !missing)
        g_propagate_error(error, g_steal_pointer(&cause));
    else
        g_set_error(error, STEPWISE_ERROR, ERROR_INPUT,
                    "%s is %s; restore it from a copy, or learn again with --force", path,
                    missing ? "missing" : "damaged");
    return NULL;
}

bool part_write(const Procedure *procedure, json_t *files, const char *kind, const char *extension,
                GBytes *bytes, GError **error) {
    size_t size = 0;
    const void *data = g_bytes_get_data(bytes, &size);
    g_autofree char *name = part_name_new(kind, extension, data, size);
    g_autofree char *path = procedure_path_new(procedure, name);
    json_object_set_new(files, kind, json_string(name));
    g_autoptr(GMappedFile) there = g_mapped_file_new(path, false, NULL);
    return (there && size > 0 && g_mapped_file_get_length(there) == size &&
            memcmp(g_mapped_file_get_contents(there), data, size) == 0) ||
           file_write(path, data, size, error);
}

char *history_path_new(const Procedure *procedure, const char *name) {
    if (!is_part_name(name))
        return NULL;
    g_autofree char *path = g_build_filename(procedure->folder, HISTORY_FOLDER, name, NULL);
    g_autoptr(GBytes) sound = part_read(path, NULL);
    return sound ? g_steal_pointer(&path) : NULL;
}

bool history_write(const Procedure *procedure, const char *name, const void *data, size_t size,
                   GError **error) {
    g_autofree char *there = history_path_new(procedure, name);
    g_autofree char *path = g_build_filename(procedure->folder, HISTORY_FOLDER, name, NULL);
    return there || file_write(path, data, size, error);
}

char *part_path_new(const Procedure *procedure, const json_t *files, const char *kind,
                    GError **error) {
    const char *name = json_get_text(files, kind);
    if (is_part_name(name))
        return procedure_path_new(procedure, name);
    g_set_error(error, STEPWISE_ERROR, ERROR_INPUT,
                "%s/" MANIFEST_FILE ": \"files\" does not name the %s as stepwise wrote it; "
                "restore the file, or learn again with --force",
                procedure->folder, kind);
    return NULL;
}

static void add_names(GHashTable *names, const json_t *list, const char *member) {
    for (size_t i = 0; i < json_array_size(list); i++)
        if (json_get_text(json_array_get(list, i), member))
            g_hash_table_add(names, (char *)json_get_text(json_array_get(list, i), member));
}

static void sweep_folder(const char *path, GHashTable *kept) {
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        if (!is_part_name(name) || g_hash_table_contains(kept, name))
            continue;
        /* A file is ours only when its content gives its name. */
        g_autofree char *inner = g_build_filename(path, name, NULL);
        g_autoptr(GBytes) ours = part_read(inner, NULL);
        if (ours)
            unlink(inner);
    }
}

void parts_sweep(const Procedure *procedure) {
    g_autoptr(GHashTable) kept = g_hash_table_new(g_str_hash, g_str_equal);
    const char *kind = NULL;
    json_t *value = NULL;
    json_object_foreach(json_object_get(procedure->stored->manifest, "files"), kind, value)
        g_hash_table_add(kept, (char *)json_string_value(value));
    sweep_folder(procedure->folder, kept);
    json_object_foreach(stored_written(procedure, "found"), kind, value)
        add_names(kept, value, "file");
    add_names(kept, stored_written(procedure, "labels"), "rows");
    g_autofree char *history = procedure_path_new(procedure, HISTORY_FOLDER);
    sweep_folder(history, kept);
}
