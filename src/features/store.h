/* Recordings' features, made by one recipe and kept in the cache. */
#pragma once

#include "base/job.h"
#include "base/recording.h"
#include "base/settings.h"
#include "features/row_block.h"

/* Of every command that reads recordings: rate, cache, skip-bad, camera, backbone... */
extern const Setting input_settings[];
/* Of the commands that choose a recipe: fps, size, crop, precision... */
extern const Setting recipe_settings[];

/* The recordings that the inputs name, in a fixed order and not yet sampled. They have every
 * stream that the inputs hold; features/streams.h chooses among those. */
GPtrArray *recordings_find(const char *const *inputs, const Settings *settings, Job *job,
                           GError **error);

typedef struct FeatureStore FeatureStore;

/* With a NULL recipe, the first feature_store_prepare chooses one. This does no work yet, and
 * borrows the settings and the job. */
FeatureStore *feature_store_new(const json_t *recipe, const Settings *settings, Job *job,
                                GError **error);
void feature_store_free(FeatureStore *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FeatureStore, feature_store_free)

/* Samples what the cache lacks, checks the tables, and sets each recording's times and rates.
 * Unreadable recordings make one error that lists them; with "skip-bad" they are removed. */
bool feature_store_prepare(FeatureStore *store, GPtrArray *recordings, GError **error);

const json_t *feature_store_recipe(const FeatureStore *store);
/* The recipe's --columns, and then the user's; or NULL. */
const char *feature_store_mapping(const FeatureStore *store);
/* The rows that this store has made itself, and not found in the cache. */
int64_t feature_store_sampled(const FeatureStore *store);

/* These take a prepared recording, and may be called from several threads. */
bool feature_store_scan(FeatureStore *store, const Recording *recording, BlockVisitor visit,
                        void *data, GError **error);
/* All its rows, or that many of them evenly spread. */
bool feature_store_read(FeatureStore *store, const Recording *recording, int most, Matrix *features,
                        GError **error);
bool feature_store_read_thumbnails(FeatureStore *store, Recording *recording, GError **error);
