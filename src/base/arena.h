/* Owns zeroed blocks that start on a cache line, and frees them together. */
#pragma once

#include "base/error.h"

typedef GPtrArray Arena;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Arena, g_ptr_array_unref)

Arena *arena_new(void);
void *arena_array(Arena *arena, size_t count, size_t size, GError **error);
