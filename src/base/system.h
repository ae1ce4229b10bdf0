/* All that the library needs beyond POSIX and GLib. A port to another system rewrites system.c, and
 * scripts/check_layers.py keeps such calls out of the other files. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

/* Locks on single bytes. They belong to the open file, so they work between threads as they do
 * between machines, and end when it is closed. On failure errno is set. */
bool system_lock_byte(int file, int64_t offset, bool shared);
/* The offset of some lock that another holds from `first` to `last`, or -1. */
int64_t system_find_lock(int file, int64_t first, int64_t last);

struct timespec system_modified(const struct stat *status);
struct timespec system_changed(const struct stat *status);

/* As strcmp, but "take-9" comes before "take-10". */
int system_compare_numbered(const char *a, const char *b);
void system_sort(void *items, size_t count, size_t size,
                 int (*compare)(const void *a, const void *b, void *data), void *data);

/* Up to 256 bytes that are fit for a secret. On failure errno is set. */
bool system_random(void *bytes, size_t count);

/* A TCP socket that no child inherits, or -1. */
int system_socket(void);

bool system_has_arm_dot_product(void);

/* A path in the folder that holds this library. */
char *system_beside_library_new(const char *name);
/* The file of the certificates that the system trusts, or NULL. */
const char *system_certificates(void);
