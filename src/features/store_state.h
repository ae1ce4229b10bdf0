/* The insides of the feature store, shared by its two kinds of recording. */
#pragma once

#include "features/sampler.h"
#include "features/store.h"
#include "features/table.h"

/* A file or folder that one or more recordings are cut from. */
typedef struct {
    char *path;
    bool is_table, examined;
    GError *fault; /* why it cannot be read */
    double listed_rate;
    Table table;
    Survey survey;
    json_t *chapters; /* with their starts; or NULL */
} Source;

struct FeatureStore {
    const Settings *settings;
    Job *job;
    char *cache;
    char *mapping; /* the recipe's --columns, and then the user's; or NULL */
    Recipe recipe;
    json_t *recipe_json;
    GHashTable *sources; /* by source_key_new */
    Sampler *sampler;    /* made for the first frames */
    int thumbnails_each;
};

/* The recordings of one call to feature_store_prepare. */
typedef struct {
    FeatureStore *store;
    const GPtrArray *recordings;
    GError **faults; /* for each; set for those that cannot be read */
} Batch;

static inline char *source_key_new(const Recording *recording) {
    GString *key = g_string_new(recording->path);
    for (size_t i = 0; i < json_array_size(recording->chapters); i++)
        g_string_append_printf(key, "\n%s",
                               json_get_text(json_array_get(recording->chapters, i), "file"));
    return g_string_free(key, false);
}

static inline Source *source_of(const FeatureStore *store, const Recording *recording) {
    g_autofree char *key = source_key_new(recording);
    return g_hash_table_lookup(store->sources, key);
}

/* The recording at an index, if it is of that kind and nothing is wrong with it so far. */
static inline Recording *batch_sound(Batch batch, guint index, bool tables) {
    Recording *recording = recordings_at(batch.recordings, (int)index);
    return !batch.faults[index] && (recording->kind == RECORDING_TABLE) == tables ? recording
                                                                                  : NULL;
}

/* Cuts a recording to the time that its file covers, and gives it the recipe's rate. */
bool batch_place(Batch batch, Recording *recording, double start, double end, GError **fault);

/* Each chooses the recipe if there is none, and sets its recordings' times or their faults. */
bool batch_prepare_frames(Batch batch, GError **error);
bool batch_prepare_tables(Batch batch, GError **error);
