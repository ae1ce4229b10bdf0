/* A file of our own, for a library that can write only to a path. It goes with its scope. */
#pragma once

#include "base/error.h"

typedef struct {
    char *path;
} Temporary;

/* Makes it, empty, in the system's folder for such files. */
bool temporary_make(Temporary *file, GError **error);
GBytes *temporary_read(const Temporary *file, GError **error);
/* Gives its content to another file, as file_write does. */
bool temporary_copy_to(const Temporary *file, const char *path, GError **error);
void temporary_clear(Temporary *file);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Temporary, temporary_clear)
