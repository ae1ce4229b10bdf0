#include "harness.h"

#include "formats/npy.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *path = fuzz_file("table.npy", data, size);
    GError *error = NULL;
    int rows = 0, cols = 0;
    bool has_shape = expect_outcome(npy_shape(path, &rows, &cols, &error), &error);
    for (int transposed = 0; transposed < 2; transposed++) {
        g_auto(Matrix) table = {0};
        if (!expect_outcome(npy_read(path, transposed, &table, &error), &error))
            continue;
        expect(has_shape && table.rows == (transposed ? cols : rows));
        expect(table.cols == (transposed ? rows : cols));
        expect_finite(table);
    }
    return 0;
}
