#include "base/files.h"

#include "base/limits.h"
#include "base/system.h"

#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Room for a few rows of the widest table. */
enum { PEEKED_BYTES = 4 << 20 };

static bool readable_size(const char *path, size_t limit, size_t *size, GError **error) {
    struct stat status;
    if (stat(path, &status) != 0)
        return fail(error, ERROR_IO, "%s: %s; check the path", path, g_strerror(errno));
    if (!S_ISREG(status.st_mode))
        return fail(error, ERROR_IO, "%s is not a regular file; name a file", path);
    *size = (size_t)status.st_size;
    return *size <= limit ||
           fail(error, ERROR_LIMIT, "%s has %zu bytes, over the limit of %zu; split or shorten it",
                path, *size, limit);
}

char *file_read(const char *path, size_t limit, size_t *size, GError **error) {
    size_t length = 0;
    if (!readable_size(path, limit, &length, error))
        return NULL;
    char *bytes = NULL;
    return g_file_get_contents(path, &bytes, size, error) ? bytes : NULL;
}

/* Takes the bytes. A byte-order mark outranks the encoding that was named. */
static char *to_utf8(char *bytes, size_t *size, const char *encoding, bool whole) {
    if (g_str_has_prefix(bytes, "\xef\xbb\xbf")) {
        *size -= 3;
        return memmove(bytes, bytes + 3, *size + 1);
    }
    if (g_str_has_prefix(bytes, "\xff\xfe") || g_str_has_prefix(bytes, "\xfe\xff"))
        encoding = "UTF-16";
    if (!encoding)
        return bytes;
    g_autofree char *foreign = bytes;
    size_t taken = 0;
    return g_convert(foreign, (gssize)*size, "UTF-8", encoding, whole ? NULL : &taken, size, NULL);
}

char *file_read_text_as(const char *path, const char *encoding, GError **error) {
    size_t size = 0;
    g_autofree char *text = file_read(path, LIMIT_TEXT, &size, error);
    if (!text)
        return NULL;
    if (g_str_has_prefix(text, "PK\3\4") || g_str_has_prefix(text, "\xd0\xcf\x11\xe0")) {
        g_set_error(error, STEPWISE_ERROR, ERROR_INPUT,
                    "%s is a workbook or an archive, and no text; save its table as CSV", path);
        return NULL;
    }
    text = to_utf8(text, &size, encoding, true);
    const char *bad = text;
    if (text && g_utf8_validate_len(text, size, &bad))
        return g_steal_pointer(&text);
    int line = 1;
    for (const char *at = text; at != bad; at++)
        line += *at == '\n';
    g_set_error(error, STEPWISE_ERROR, ERROR_INPUT,
                "%s:%d: this is not %s text; save the file as UTF-8, or name its encoding, such as "
                "--encoding windows-1252",
                path, line, encoding ? encoding : "UTF-8");
    return NULL;
}

char *file_read_text(const char *path, GError **error) {
    return file_read_text_as(path, NULL, error);
}

char *file_peek_text(const char *path, const char *encoding) {
    size_t size = 0;
    FILE *file = readable_size(path, SIZE_MAX, &size, NULL) ? fopen(path, "rbe") : NULL;
    if (!file)
        return g_strdup("");
    size = MIN(size, PEEKED_BYTES);
    g_autofree char *text = g_malloc0(size + 1);
    size = fread(text, 1, size, file);
    fclose(file);
    text = to_utf8(text, &size, encoding, false);
    /* Zeros are left out, so that UTF-16 without a mark is recognised, and then named. */
    size_t kept = 0;
    for (size_t i = 0; text && i < size; i++)
        if (text[i])
            text[kept++] = text[i];
    return g_utf8_make_valid(text ? text : "", (gssize)kept);
}

json_t *file_read_json(const char *path, GError **error) {
    return file_read_json_as(path, NULL, error);
}

json_t *file_read_json_as(const char *path, const char *encoding, GError **error) {
    g_autofree char *text = file_read_text_as(path, encoding, error);
    if (!text)
        return NULL;
    json_error_t fault;
    json_t *value = json_loads(text, JSON_REJECT_DUPLICATES, &fault);
    if (!value)
        g_set_error(error, STEPWISE_ERROR, ERROR_INPUT,
                    "%s:%d: not valid JSON (%s); mend that line, or restore the file", path,
                    fault.line, fault.text);
    return value;
}

bool folder_make(const char *path, GError **error) {
    return g_mkdir_with_parents(path, 0777) == 0 ||
           fail(error, ERROR_IO, "cannot make the folder %s: %s; choose another place", path,
                g_strerror(errno));
}

/* Whether the path is a descriptor's, as /dev/stdout is. Its file may be open for appending. */
static bool names_descriptor(const char *path) {
    g_autofree char *link = g_file_read_link(path, NULL);
    return link && (strstr(path, "/fd/") || strstr(link, "/fd/")) &&
           (g_str_has_prefix(path, "/dev/") || g_str_has_prefix(path, "/proc/"));
}

bool file_write(const char *path, const void *data, size_t size, GError **error) {
    g_autofree char *folder = g_path_get_dirname(path);
    if (!folder_make(folder, error))
        return false;
    /* Renaming onto a device or a pipe would replace it, so those are written in place. */
    struct stat status;
    bool special = names_descriptor(path) || (stat(path, &status) == 0 &&
                                              !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
    bool written = false;
    g_autoptr(GError) cause = NULL;
    if (special) {
        FILE *file = fopen(path, "ab");
        written = file && fwrite(data, 1, size, file) == size;
        written = file && fclose(file) == 0 && written;
    } else {
        /* A link stays a link, and the file that it leads to is replaced. */
        char *target = realpath(path, NULL);
        written = g_file_set_contents_full(
            target ? target : path, data, (gssize)size,
            G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, 0666, &cause);
        free(target);
    }
    return written ||
           fail(error, ERROR_IO, "cannot write %s (%s); free some space, or choose another place",
                path, cause ? cause->message : g_strerror(errno));
}

bool file_write_text(const char *path, const char *text, GError **error) {
    return file_write(path, text, strlen(text), error);
}

bool file_write_json(const char *path, const json_t *value, GError **error) {
    char *dumped = json_dumps(value, JSON_INDENT(2) | JSON_DIGITS);
    if (!dumped)
        return fail(error, ERROR_MEMORY, "cannot write %s: out of memory", path);
    g_autofree char *text = g_strconcat(dumped, "\n", NULL);
    free(dumped);
    return file_write_text(path, text, error);
}

bool path_has_extension(const char *path, const char *extension) {
    size_t length = strlen(path), ending = strlen(extension);
    return length >= ending && g_ascii_strcasecmp(path + length - ending, extension) == 0;
}

char *path_relative_new(const char *path, const char *folder) {
    g_autofree char *whole_path = g_canonicalize_filename(path, NULL);
    g_autofree char *whole_folder = g_canonicalize_filename(folder, NULL);
    g_auto(GStrv) to = g_strsplit(whole_path + 1, "/", -1);
    g_auto(GStrv) from = g_strsplit(whole_folder + 1, "/", -1);
    size_t shared = 0;
    while (to[shared] && from[shared] && g_str_equal(to[shared], from[shared]))
        shared++;
    GString *way = g_string_new("");
    for (size_t i = shared; from[i]; i++)
        g_string_append(way, "../");
    g_autofree char *rest = g_strjoinv("/", to + shared);
    return g_string_free(g_string_append(way, *rest ? rest : "."), false);
}

bool paths_same_file(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

double file_changed_at(const char *path) {
    struct stat status;
    return stat(path, &status) == 0
               ? (double)status.st_mtime + 1e-9 * (double)system_modified(&status).tv_nsec
               : 0;
}
