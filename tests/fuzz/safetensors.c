#include "harness.h"

#include "nn/safetensors.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(GBytes) bytes = g_bytes_new_static(data, size);
    const char *path = fuzz_path("model.safetensors");
    GError *error = NULL;
    g_autoptr(Safetensors) file = safetensors_parse(bytes, path, &error);
    if (!expect_outcome(file != NULL, &error))
        return 0;
    g_autoptr(Tensors) tensors = safetensors_read_all(file, &error);
    if (!expect_outcome(tensors != NULL, &error))
        return 0;
    g_autoptr(GBytes) written = safetensors_encode_all(tensors, NULL);
    expect(written != NULL);
    g_autoptr(Safetensors) again = safetensors_parse(written, path, NULL);
    expect(again != NULL);
    return 0;
}
