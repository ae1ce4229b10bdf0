#include "base/arena.h"

#include <stdint.h>

enum { CACHE_LINE = 64 };

Arena *arena_new(void) {
    return g_ptr_array_new_with_free_func(g_free);
}

void *arena_array(Arena *arena, size_t count, size_t size, GError **error) {
    char *block = alloc_array(count + CACHE_LINE / size + 1, size, error);
    if (!block)
        return NULL;
    static GMutex adding;
    g_mutex_lock(&adding);
    g_ptr_array_add(arena, block);
    g_mutex_unlock(&adding);
    return block + -(uintptr_t)block % CACHE_LINE;
}
