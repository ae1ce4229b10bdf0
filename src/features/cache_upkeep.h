/* What a cache holds, and pruning it. An entry's time of modification is that of its last use. */
#pragma once

#include "base/job.h"
#include "base/json.h"
#include "features/cache.h"

/* While this is held, pruning spares whatever has been used since it was taken. It ends with its
 * process. Where the file system has no locks it does nothing. */
Claim cache_enter(const char *cache);

/* Removes the least recently used entries until at most that many bytes are left; with a negative
 * number, none. Returns what `stepwise cache --json` prints. */
json_t *cache_prune(const char *cache, double most_bytes, Job *job, GError **error);
