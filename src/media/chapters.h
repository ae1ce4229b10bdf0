/* A recording that goes on in further files, as cameras split a long take. They are a JSON list of
 * {"file", "start"}: a path from the first file's folder, and the recording's time at which it
 * begins. Chapter 0 is the first file, which is not in the list. */
#pragma once

#include "base/files.h"

static inline int chapter_count(const json_t *chapters) {
    return 1 + (int)json_array_size(chapters);
}

static inline double chapter_start(const json_t *chapters, int index) {
    return index == 0
               ? 0
               : json_number_value(json_object_get(json_array_get(chapters, index - 1), "start"));
}

static inline char *chapter_path_new(const char *first, const json_t *chapters, int index) {
    const char *file =
        index == 0 ? NULL : json_get_text(json_array_get(chapters, index - 1), "file");
    g_autofree char *folder = g_path_get_dirname(first);
    return file ? g_build_filename(folder, file, NULL) : g_strdup(first);
}

/* Its start is set when the recording is prepared. */
static inline void chapters_add(json_t **chapters, const char *first, const char *path) {
    g_autofree char *folder = g_path_get_dirname(first), *file = path_relative_new(path, folder);
    *chapters = *chapters ? *chapters : json_array();
    json_array_append_new(*chapters, json_pack("{so sf}", "file", json_text(file), "start", 0.0));
}
