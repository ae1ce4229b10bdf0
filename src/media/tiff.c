#include "media/tiff.h"

#include "base/files.h"
#include "base/limits.h"

#include <stdio.h>

/* TIFF 6.0, sections 2 and 8. */
enum { MAGIC = 42, ENTRY_BYTES = 12, NEW_SUBFILE_TYPE = 254, REDUCED_OR_MASK = 1 | 4, SHORT = 3 };

/* 0 past the end of the file. */
static uint32_t number_at(FILE *file, bool big_endian, off_t at, int size) {
    uint8_t bytes[4] = {0};
    if (fseeko(file, at, SEEK_SET) != 0 || fread(bytes, 1, size, file) != (size_t)size)
        return 0;
    uint32_t number = 0;
    for (int i = 0; i < size; i++)
        number = number << 8 | bytes[big_endian ? i : size - 1 - i];
    return number;
}

/* Tags are in rising order, so this one is the first where there is one. */
static bool is_thumbnail(FILE *file, bool big, off_t entry) {
    int size = number_at(file, big, entry + 2, 2) == SHORT ? 2 : 4;
    return number_at(file, big, entry, 2) == NEW_SUBFILE_TYPE &&
           number_at(file, big, entry + 8, size) & REDUCED_OR_MASK;
}

GArray *tiff_pages_new(const char *path) {
    GArray *pages = g_array_new(false, false, sizeof(uint32_t));
    bool named = path_has_extension(path, ".tif") || path_has_extension(path, ".tiff");
    FILE *file = named && g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "rbe") : NULL;
    if (!file)
        return pages;
    bool big = fgetc(file) == 'M';
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    uint32_t page = number_at(file, big, 2, 2) == MAGIC ? number_at(file, big, 4, 4) : 0;
    while (page && g_hash_table_size(seen) <= LIMIT_ROWS &&
           g_hash_table_add(seen, GUINT_TO_POINTER(page))) {
        off_t entries = number_at(file, big, page, 2), first = (off_t)page + 2;
        if (entries > 0 && !is_thumbnail(file, big, first))
            g_array_append_val(pages, page);
        page = entries ? number_at(file, big, first + entries * ENTRY_BYTES, 4) : 0;
    }
    fclose(file);
    return pages;
}

int tiff_page_count(const char *path) {
    g_autoptr(GArray) pages = tiff_pages_new(path);
    return (int)pages->len;
}

void tiff_point_to(uint8_t *file, uint32_t page) {
    for (int i = 0; i < 4; i++)
        file[4 + (*file == 'M' ? 3 - i : i)] = (uint8_t)(page >> 8 * i);
}
