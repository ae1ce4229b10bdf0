/* What the libFuzzer targets share. scripts/fuzz builds and runs them. */
#pragma once

#include "base/matrix.h"

#include <stdint.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A path in the run's own temporary folder. It lives as long as the program. */
const char *fuzz_path(const char *name);
/* Writes the bytes there, and returns the path. */
const char *fuzz_file(const char *name, const void *data, size_t size);

/* Ends the run, which makes libFuzzer keep the input. */
#define expect(condition)                                                                          \
    ((condition) ? (void)0                                                                         \
                 : g_assertion_message_expr(NULL, __FILE__, __LINE__, G_STRFUNC, #condition))

/* A call has an error exactly when it failed, and the message names a file. Returns done. */
static inline bool expect_outcome(bool done, GError **error) {
    expect(done == !*error);
    expect(done || strstr((*error)->message, fuzz_path("")));
    g_clear_error(error);
    return done;
}

void expect_finite(Matrix matrix);
