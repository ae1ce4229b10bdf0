#include "harness.h"

#include "formats/text_table.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *path = fuzz_file("table.txt", data, size);
    GError *error = NULL;
    text_table_recognise(path);
    g_auto(Matrix) table = {0}, turned = {0};
    if (!expect_outcome(text_table_read(path, false, &table, &error), &error))
        return 0;
    expect(matrix_size(table) > 0);
    expect_finite(table);
    expect(text_table_read(path, true, &turned, NULL));
    expect(turned.rows == table.cols && turned.cols == table.rows);
    return 0;
}
