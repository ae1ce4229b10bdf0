#include "math/kernels/sets.h"

#include <glib.h>

static const Kernels *(*const sets[])(void) = {
    kernels_plain,
#if defined(__x86_64__)
    kernels_avx2,
    kernels_avx512,
#elif defined(__aarch64__)
    kernels_neon,
    kernels_dotprod,
#endif
};

const Kernels *kernels_at(int level) {
    return level < (int)G_N_ELEMENTS(sets) ? sets[level]() : NULL;
}

const Kernels *kernels_best(void) {
    const char *wanted = g_getenv("STEPWISE_KERNELS");
    int level = 0;
    while (kernels_at(level + 1) && g_strcmp0(kernels_at(level)->name, wanted) != 0)
        level++;
    return kernels_at(level);
}
