#include "harness.h"

#include "formats/text_table.h"

static void check(const char *path, TextTableOptions options) {
    GError *error = NULL;
    g_auto(TextTable) table = {0};
    if (!expect_outcome(text_table_read(path, options, &table, &error), &error))
        return;
    expect(matrix_size(table.values) > 0);
    expect_finite(table.values);
    expect(!table.names || (int)g_strv_length(table.names) == table.values.cols);
    expect(!table.times || table.interval > 0);
    for (int i = 1; table.times && i < table.values.rows; i++)
        expect(table.times[i] > table.times[i - 1]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *path = fuzz_file("table.txt", data, size);
    g_strfreev(text_table_headings_new(path, (TextOptions){0}, NULL));
    check(path, (TextTableOptions){0});
    check(path, (TextTableOptions){.by_position = true, .transposed = size % 2});
    check(path, (TextTableOptions){{"windows-1252", "time=2:ms,skip=a*,keep=id"}});
    return 0;
}
