#include "support/sampling.h"

#include "features/store_state.h"
#include "support/support.h"

#include <glob.h>
#include <sys/stat.h>

static void hear(void *said, int level G_GNUC_UNUSED, const char *message) {
    g_string_append_printf(said, "%s\n", message);
}

Sampling *sampling_new(const char *settings) {
    Sampling *sampling = g_new(Sampling, 1);
    GString *said = g_string_new("");
    *sampling = (Sampling){settings_new(), {1, hear, said}, said};
    settings_put(sampling->settings, "backbone", "basic");
    g_auto(GStrv) words = g_strsplit_set(settings, " =", -1);
    for (char **word = words; *word; word += 2)
        settings_put(sampling->settings, word[0], word[1]);
    assert_ok(settings_declare(sampling->settings, input_settings, &error) &&
              settings_declare(sampling->settings, recipe_settings, &error));
    return sampling;
}

void sampling_free(Sampling *sampling) {
    feature_store_free(sampling->store);
    g_clear_pointer(&sampling->recordings, g_ptr_array_unref);
    settings_free(sampling->settings);
    g_string_free(sampling->said, true);
    g_free(sampling);
}

bool sampling_prepare(Sampling *sampling, const char *input, GError **error) {
    g_clear_pointer(&sampling->store, feature_store_free);
    g_clear_pointer(&sampling->recordings, g_ptr_array_unref);
    sampling->store =
        feature_store_new(sampling->recipe, sampling->settings, &sampling->job, error);
    if (sampling->store)
        sampling->recordings = recordings_find((const char *[]){input, NULL}, sampling->settings,
                                               &sampling->job, error);
    return sampling->recordings &&
           feature_store_prepare(sampling->store, sampling->recordings, error);
}

Sampling *sampled(const char *input, const char *settings) {
    Sampling *sampling = sampling_new(settings);
    assert_ok(sampling_prepare(sampling, input, &error));
    return sampling;
}

Matrix sampling_rows(Sampling *sampling, int index) {
    Recording *recording = recordings_at(sampling->recordings, index);
    if (!recording->features.data)
        assert_ok(
            feature_store_read(sampling->store, recording, INT_MAX, &recording->features, &error));
    return recording->features;
}

Claim sampling_claim(Sampling *sampling, int index, int chunk, const char *cache) {
    const Recording *recording = recordings_at(sampling->recordings, index);
    Stretch stretch = {recording, &source_of(sampling->store, recording)->survey,
                       &sampling->store->recipe};
    g_autofree char *folder = cache_folder_new(cache);
    Claim claim = {0};
    require(cache_claim(folder, chunk_key(stretch, chunk), &claim) && claim.locked);
    return claim;
}

GPtrArray *cached_chunks_new(const char *cache) {
    enum { LARGEST_SURVEY = 1000 };
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *pattern = g_strconcat(cache, "/*/*/*", NULL);
    glob_t entries = {0};
    glob(pattern, 0, NULL, &entries);
    for (size_t i = 0; i < entries.gl_pathc; i++) {
        const char *path = entries.gl_pathv[i];
        struct stat status;
        bool is_aside = strchr(strrchr(path, '/'), '.');
        if (!is_aside && stat(path, &status) == 0 && status.st_size > LARGEST_SURVEY)
            g_ptr_array_add(paths, g_strdup(path));
    }
    globfree(&entries);
    return paths;
}
