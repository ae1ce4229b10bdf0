/* Files named after their content: writing one never harms the procedure that is there, and
 * damage to one is always noticed. */
#include "procedure/stored.h"

#include "base/files.h"

#include <string.h>
#include <unistd.h>

enum { DIGEST_LENGTH = 16 };

char *digest_new(const void *data, size_t size) {
    char *digest = g_compute_checksum_for_data(G_CHECKSUM_SHA256, data, size);
    digest[DIGEST_LENGTH] = '\0';
    return digest;
}

static bool is_part_name(const char *name) {
    return g_regex_match_simple(
        "^((model|recordings|planner)-[0-9a-f]{16}\\.safetensors|segments-[0-9a-f]{16}\\.csv)\\z",
        name, G_REGEX_RAW, 0);
}

GBytes *part_read(const char *path, GError **error) {
    g_autoptr(GError) cause = NULL;
    g_autoptr(GMappedFile) mapped = g_mapped_file_new(path, false, &cause);
    if (mapped) {
        g_autofree char *digest =
            digest_new(g_mapped_file_get_contents(mapped), g_mapped_file_get_length(mapped));
        if (g_str_has_prefix(strrchr(path, '-') + 1, digest))
            return g_mapped_file_get_bytes(mapped);
    }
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
    g_autofree char *digest = digest_new(data, size);
    g_autofree char *name = g_strdup_printf("%s-%s.%s", kind, digest, extension);
    g_autofree char *path = procedure_path_new(procedure, name);
    json_object_set_new(files, kind, json_string(name));
    return file_write(path, data, size, error);
}

char *part_path_new(const Procedure *procedure, const json_t *files, const char *kind,
                    GError **error) {
    const char *name = json_get_text(files, kind);
    if (name && is_part_name(name))
        return procedure_path_new(procedure, name);
    g_set_error(error, STEPWISE_ERROR, ERROR_INPUT,
                "%s/" MANIFEST_FILE ": \"files\" does not name the %s as stepwise wrote it; "
                "restore the file, or learn again with --force",
                procedure->folder, kind);
    return NULL;
}

void parts_sweep(const Procedure *procedure, const json_t *files) {
    g_autoptr(GDir) folder = g_dir_open(procedure->folder, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *kind = g_strndup(name, strcspn(name, "-"));
        if (!is_part_name(name) || g_strcmp0(json_get_text(files, kind), name) == 0)
            continue;
        /* A file is ours only when its content gives its name. */
        g_autofree char *path = procedure_path_new(procedure, name);
        g_autoptr(GBytes) ours = part_read(path, NULL);
        if (ours)
            unlink(path);
    }
}
