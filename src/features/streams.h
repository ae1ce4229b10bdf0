/* The streams of recordings, each with a feature store of its own. Recordings that are just their
 * files have one stream, which has no name. */
#pragma once

#include "features/store.h"

typedef struct {
    const char *name; /* NULL for a lone stream that has none */
    const json_t *recipe;
} StoredStream;

/* The streams of a procedure's recipe, up to LIMIT_STREAMS, and the rate that they are joined at.
 */
bool streams_read_recipe(const json_t *recipe, StoredStream *stored, int *count, double *rate,
                         GError **error);

typedef struct Streams Streams;

/* The recipe is a procedure's, or NULL. It borrows the settings and the job. */
Streams *streams_new(const json_t *recipe, const Settings *settings, Job *job, GError **error);
void streams_free(Streams *streams);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Streams, streams_free)

/* As recordings_find, but tables are recognised as the recipe reads them. */
GPtrArray *streams_find(const Streams *streams, const char *const *inputs, GError **error);

/* Keeps the streams that the recipe has and that "streams" and "camera" choose; without a recipe,
 * the first call settles which there are. Then it does what feature_store_prepare does, for every
 * part, and gives each recording the time that its parts cover and the rate of the fastest. */
bool streams_prepare(Streams *streams, GPtrArray *recordings, GError **error);

/* The rest is for prepared streams. The recipe is the first stream's, with a member "streams" where
 * they have names, and "joined_rate" where there are several. */
const json_t *streams_recipe(const Streams *streams);
int streams_count(const Streams *streams);
const char *streams_name(const Streams *streams, int stream); /* or NULL */
FeatureStore *streams_store(const Streams *streams, int stream);

/* What a recording has of one stream: some of its parts, or itself. The array borrows them. */
GPtrArray *streams_parts_new(const Streams *streams, Recording *recording, int stream);
