/* Whole files, read within a limit and written whole or not at all. */
#pragma once

#include "base/error.h"
#include "base/json.h"

/* The bytes of a regular file of at most limit bytes, with a zero after them. size may be NULL. */
char *file_read(const char *path, size_t limit, size_t *size, GError **error);

/* A file as valid UTF-8 without its byte-order mark. UTF-16 with a mark is converted. */
char *file_read_text(const char *path, GError **error);
json_t *file_read_json(const char *path, GError **error);
/* The same from an encoding that iconv knows, or from UTF-8 when that is NULL. */
char *file_read_text_as(const char *path, const char *encoding, GError **error);
json_t *file_read_json_as(const char *path, const char *encoding, GError **error);
/* A file's beginning, to tell what kind it is. It never fails: bad bytes are replaced, so that
 * the file's own reader gets to say what is wrong. */
char *file_peek_text(const char *path, const char *encoding);

/* Writes aside, flushes to disk, then renames. Missing folders are made. */
bool file_write(const char *path, const void *data, size_t size, GError **error);
bool file_write_text(const char *path, const char *text, GError **error);
bool file_write_json(const char *path, const json_t *value, GError **error);

bool folder_make(const char *path, GError **error);

/* Whether the path ends in the extension (".csv"), in any letter case. */
bool path_has_extension(const char *path, const char *extension);

/* The way from a folder to a path, such as "../videos/a.mp4". Links are not followed. */
char *path_relative_new(const char *path, const char *folder);

/* Whether both exist and are one file, by whatever links. */
bool paths_same_file(const char *a, const char *b);
/* When a file was last written, in seconds; 0 when there is none. */
double file_changed_at(const char *path);
