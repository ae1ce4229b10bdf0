/* An input is read as a TIFF file, and its lines as the names of a folder's pictures. */
#include "harness.h"

#include "media/picture_series.h"
#include "media/tiff.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(GArray) pages = tiff_pages_new(fuzz_file("stack.tif", data, size));
    for (guint i = 0; i < pages->len; i++)
        expect(g_array_index(pages, uint32_t, i) < size);
    g_autofree char *text = g_strndup((const char *)data, size);
    g_auto(GStrv) names = g_strsplit(text ? text : "", "\n", -1);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (char **name = names; *name; name++)
        g_ptr_array_add(paths, g_strconcat("/", *name, ".png", NULL));
    guint count = paths->len, gone = pictures_keep_one_series(paths, NULL);
    expect(paths->len + gone == count && (count == 0 || paths->len > 0));
    return 0;
}
