/* Results kept under a hash of all that they depend on. Any number of threads, processes and
 * machines may share one cache, and any of them may die at any moment. */
#pragma once

#include "base/error.h"

#include <inttypes.h>
#include <string.h>

/* 128 bits, in hexadecimal. */
typedef struct {
    char text[33];
} Hash;

G_GNUC_PRINTF(1, 2) Hash hash_of(const char *format, ...);
Hash hash_bytes(const void *data, size_t size);
bool hash_file(const char *path, Hash *hash, GError **error);

/* For a number in a key: exact, and the same in every locale. */
static inline uint64_t double_bits(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* A cache is named by its folder. chosen may be NULL, for the user's own. */
char *cache_folder_new(const char *chosen);

/* Cheap, and also true of a damaged entry. */
bool cache_has(const char *cache, Hash key);
/* NULL when the entry is missing or damaged. */
GBytes *cache_get(const char *cache, Hash key);
/* Whole or not at all. */
bool cache_put(const char *cache, Hash key, const void *data, size_t size, GError **error);

/* Tells others that an entry is being made. It ends with its process, and only saves work: where
 * the file system has no locks every claim succeeds, and the same entry is written twice. */
typedef struct {
    bool locked;
    int file;
} Claim;

/* False when another has the claim. */
bool cache_claim(const char *cache, Hash key, Claim *claim);
bool cache_is_claimed(const char *cache, Hash key);
void claim_release(Claim *claim);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Claim, claim_release)

/* Pauses before another look at what others have claimed. */
void cache_pause(void);
