#include "base/temporary.h"

#include "base/files.h"
#include "base/limits.h"

#include <unistd.h>

bool temporary_make(Temporary *file, GError **error) {
    int descriptor = g_file_open_tmp("stepwise-XXXXXX", &file->path, error);
    if (descriptor < 0) {
        g_prefix_error(error,
                       "cannot work in %s; name another folder in TMPDIR: ", g_get_tmp_dir());
        return false;
    }
    close(descriptor);
    return true;
}

GBytes *temporary_read(const Temporary *file, GError **error) {
    size_t size = 0;
    char *bytes = file_read(file->path, LIMIT_TEXT, &size, error);
    return bytes ? g_bytes_new_take(bytes, size) : NULL;
}

bool temporary_copy_to(const Temporary *file, const char *path, GError **error) {
    g_autoptr(GBytes) bytes = temporary_read(file, error);
    return bytes && file_write(path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);
}

void temporary_clear(Temporary *file) {
    if (file->path)
        unlink(file->path);
    g_clear_pointer(&file->path, g_free);
}
