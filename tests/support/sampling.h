/* Recordings found and prepared as a command would, with what was said on the way. */
#pragma once

#include "features/cache.h"
#include "features/store.h"

typedef struct {
    Settings *settings;
    Job job;
    GString *said;
    const json_t *recipe; /* set it to read as a procedure would */
    FeatureStore *store;
    GPtrArray *recordings;
} Sampling;

/* Takes settings as "name=value name=value". The backbone is basic. */
Sampling *sampling_new(const char *settings);
void sampling_free(Sampling *sampling);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sampling, sampling_free)

bool sampling_prepare(Sampling *sampling, const char *input, GError **error);
/* Both at once; it must succeed. */
Sampling *sampled(const char *input, const char *settings);

/* One recording's features, which stay with the recording. */
Matrix sampling_rows(Sampling *sampling, int index);

/* Claims a chunk of a prepared recording in another cache, as a worker that hangs would. */
Claim sampling_claim(Sampling *sampling, int index, int chunk, const char *cache);
/* The paths of a cache's chunks. */
GPtrArray *cached_chunks_new(const char *cache);
