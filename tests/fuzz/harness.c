#include "harness.h"

#include <math.h>
#include <stdio.h>

const char *fuzz_path(const char *name) {
    const char *folder = g_getenv("STEPWISE_FUZZ_FOLDER");
    expect(folder != NULL);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_intern_string(path);
}

const char *fuzz_file(const char *name, const void *data, size_t size) {
    const char *path = fuzz_path(name);
    /* A new file each time: truncating one makes some file systems wait for the disk. */
    remove(path);
    FILE *file = fopen(path, "wb");
    expect(file != NULL);
    expect(fwrite(data, 1, size, file) == size);
    expect(fclose(file) == 0);
    return path;
}

void expect_finite(Matrix matrix) {
    for (size_t i = 0; i < matrix_size(matrix); i++)
        expect(isfinite(matrix.data[i]));
}
