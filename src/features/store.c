#include "features/store_state.h"

#include "base/limits.h"

/* Thumbnails travel with a procedure, so the more recordings it has, the fewer each keeps. */
enum { ALL_THUMBNAILS = 4000, FEWEST_THUMBNAILS = 16 };

/* A list's end may be this far past the file's before it looks like a mistake. */
static const double END_SLACK = 1;

static void source_free(void *data) {
    Source *source = data;
    g_free(source->path);
    g_clear_error(&source->fault);
    json_decref(source->chapters);
    table_clear(&source->table);
    g_free(source);
}

FeatureStore *feature_store_new(const json_t *recipe, const Settings *settings, Job *job,
                                GError **error) {
    g_autoptr(FeatureStore) store = g_new(FeatureStore, 1);
    *store = (FeatureStore){
        .settings = settings,
        .job = job,
        .cache = cache_folder_new(settings_text(settings, "cache")),
        .recipe_json = json_deep_copy(recipe),
        .sources = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, source_free),
    };
    bool valid = recipe ? recipe_from_json(&store->recipe, recipe, "procedure.json", error)
                        : recipe_check_settings(settings, error);
    recipe_use_device(&store->recipe, settings);
    const char *given = settings_text(settings, "columns"), *kept = store->recipe.mapping;
    store->mapping =
        given && kept ? g_strconcat(kept, ",", given, NULL) : g_strdup(given ? given : kept);
    return valid ? g_steal_pointer(&store) : NULL;
}

void feature_store_free(FeatureStore *store) {
    if (!store)
        return;
    sampler_free(store->sampler);
    g_hash_table_unref(store->sources);
    json_decref(store->recipe_json);
    recipe_clear(&store->recipe);
    g_free(store->cache);
    g_free(store->mapping);
    g_free(store);
}

const json_t *feature_store_recipe(const FeatureStore *store) {
    return store->recipe_json;
}

const char *feature_store_mapping(const FeatureStore *store) {
    return store->mapping;
}

int64_t feature_store_sampled(const FeatureStore *store) {
    return store->sampler ? sampler_made_rows(store->sampler) : 0;
}

typedef struct {
    FeatureStore *store;
    GPtrArray *sources;
    atomic_int examined;
} Examining;

static double picture_rate(const FeatureStore *store) {
    return settings_given(store->settings, "rate")
               ? rate_as_stored(settings_real(store->settings, "rate"))
               : store->recipe.picture_rate;
}

static TextTableOptions table_options(const FeatureStore *store) {
    return (TextTableOptions){{settings_text(store->settings, "encoding"), store->mapping},
                              store->recipe.format_1,
                              .features = store->recipe.columns};
}

static bool examine(int index, void *data, GError **error) {
    Examining *examining = data;
    FeatureStore *store = examining->store;
    Source *source = examining->sources->pdata[index];
    if (source->examined)
        return true;
    VideoOptions options = {.picture_rate =
                                source->listed_rate ? source->listed_rate : picture_rate(store),
                            .job = store->job};
    SurveyOutcome outcome = SURVEY_DONE;
    if (!source->is_table)
        outcome = survey_take_chapters(store->cache, source->path, source->chapters, options,
                                       &source->survey, &source->fault);
    else if (!table_check(source->path, table_options(store), &source->table, &source->fault))
        outcome = error_blames_input(source->fault) ? SURVEY_UNREADABLE : SURVEY_FAILED;
    if (outcome == SURVEY_FAILED) {
        g_propagate_error(error, g_steal_pointer(&source->fault));
        return false;
    }
    source->examined = outcome != SURVEY_BUSY;
    int examined = atomic_fetch_add(&examining->examined, source->examined) + source->examined;
    return job_progress(store->job, "Examining recordings", examined, examining->sources->len,
                        error);
}

/* Each file is examined once, however many recordings are cut from it. */
static bool examine_all(Batch batch, GError **error) {
    FeatureStore *store = batch.store;
    g_autoptr(GPtrArray) sources = g_ptr_array_new();
    for (int i = 0; i < (int)batch.recordings->len; i++) {
        const Recording *recording = recordings_at(batch.recordings, i);
        if (source_of(store, recording))
            continue;
        Source *source = g_new(Source, 1);
        *source = (Source){g_strdup(recording->path), recording->kind == RECORDING_TABLE};
        source->listed_rate = source->table.listed_rate = recording->listed_rate;
        source->chapters = json_deep_copy(recording->chapters);
        g_hash_table_insert(store->sources, source_key_new(recording), source);
        g_ptr_array_add(sources, source);
    }
    Examining examining = {store, sources};
    for (int pass = 0; examining.examined < (int)sources->len; pass++) {
        if (pass > 0)
            cache_pause();
        if (!job_parallel(store->job, NULL, (int)sources->len, examine, &examining, error))
            return false;
    }
    for (int i = 0; i < (int)batch.recordings->len; i++) {
        const GError *fault = source_of(store, recordings_at(batch.recordings, i))->fault;
        batch.faults[i] = fault ? g_error_copy(fault) : NULL;
    }
    return true;
}

bool batch_place(Batch batch, Recording *recording, double start, double end, GError **fault) {
    if (recording->start >= end || recording->end <= start)
        return fail(fault, ERROR_INPUT,
                    "%s runs from %g s to %g s, so nothing of '%s' is in it; correct the list",
                    recording->path, start, end, recording->name);
    if (isfinite(recording->end) && recording->end > end + END_SLACK)
        job_warn(batch.store->job, "%s ends at %g s, so '%s' ends there and not at %g s",
                 recording->path, end, recording->name, recording->end);
    recording->end = fmin(recording->end, end);
    recording->rate = batch.store->recipe.rate;
    double rows = sample_count(recording->end - recording->start, recording->rate);
    if (rows > LIMIT_ROWS || recording->end > LIMIT_SECONDS)
        return fail(fault, ERROR_LIMIT,
                    "%s would have %.0f samples over %.0f s, past the limit of %d samples or %d s; "
                    "check --fps and --rate, or split it with a list",
                    recording->path, rows, recording->end, LIMIT_ROWS, LIMIT_SECONDS);
    return true;
}

/* Either warns of the unreadable recordings and removes them, or fails with all of them. */
static bool settle_faults(Batch batch, GPtrArray *recordings, GError **error) {
    g_autoptr(GHashTable) told = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) distinct = g_ptr_array_new();
    guint bad = 0;
    for (guint i = 0; i < recordings->len; i++) {
        bad += batch.faults[i] != NULL;
        if (batch.faults[i] && g_hash_table_add(told, batch.faults[i]->message))
            g_ptr_array_add(distinct, batch.faults[i]);
    }
    if (bad == 0)
        return true;
    bool some_left = bad < recordings->len;
    if (some_left && settings_flag(batch.store->settings, "skip-bad")) {
        for (guint i = 0; i < distinct->len; i++)
            job_warn(batch.store->job, "skipped: %s", ((GError *)distinct->pdata[i])->message);
        for (guint i = recordings->len; i-- > 0;)
            if (batch.faults[i])
                g_ptr_array_remove_index(recordings, i);
        return true;
    }
    const GError *first = distinct->pdata[0];
    g_autoptr(GString) message = g_string_new("");
    if (distinct->len > 1)
        g_string_printf(message, "%u of %u recordings cannot be read:", bad, recordings->len);
    for (guint i = 0; i < distinct->len; i++)
        g_string_append_printf(message, "%s%s", distinct->len > 1 ? "\n  " : "",
                               ((GError *)distinct->pdata[i])->message);
    if (some_left)
        g_string_append_printf(message, "\n--skip-bad goes on without %s", bad > 1 ? "them" : "it");
    return fail(error, first->domain == STEPWISE_ERROR ? first->code : ERROR_IO, "%s",
                message->str);
}

bool feature_store_prepare(FeatureStore *store, GPtrArray *recordings, GError **error) {
    guint count = recordings->len;
    g_autofree GError **faults = g_new0(GError *, count + 1);
    Batch batch = {store, recordings, faults};
    bool prepared = examine_all(batch, error) && batch_prepare_frames(batch, error) &&
                    batch_prepare_tables(batch, error) && settle_faults(batch, recordings, error);
    for (guint i = 0; i < count; i++)
        g_clear_error(&faults[i]);
    if (prepared && !store->recipe_json)
        store->recipe_json = recipe_to_json(&store->recipe);
    store->thumbnails_each = MAX(FEWEST_THUMBNAILS, ALL_THUMBNAILS / MAX(1, (int)recordings->len));
    return prepared;
}

static Stretch stretch_of(const FeatureStore *store, const Recording *recording) {
    return (Stretch){recording, &source_of(store, recording)->survey, &store->recipe};
}

bool feature_store_scan(FeatureStore *store, const Recording *recording, BlockVisitor visit,
                        void *data, GError **error) {
    if (recording->kind != RECORDING_TABLE)
        return sampler_scan_rows(store->sampler, stretch_of(store, recording), visit, data, error);
    g_auto(Matrix) rows = {0};
    return table_read(&source_of(store, recording)->table, recording, &rows, error) &&
           visit((RowBlock){rows, 0, rows.rows}, data, error);
}

typedef struct {
    Matrix *features;
    int most, taken;
} Thinning;

static bool take_rows(RowBlock block, void *data, GError **error) {
    Thinning *thinning = data;
    Matrix *features = thinning->features;
    if (block.first == 0 &&
        !matrix_alloc(features, MIN(thinning->most, block.total), block.rows.cols, error))
        return false;
    for (; thinning->taken < features->rows; thinning->taken++) {
        int row = (int)((int64_t)thinning->taken * block.total / features->rows) - block.first;
        if (row >= block.rows.rows)
            break;
        memcpy(matrix_row(*features, thinning->taken), matrix_row(block.rows, row),
               features->cols * sizeof(float));
    }
    return true;
}

bool feature_store_read(FeatureStore *store, const Recording *recording, int most, Matrix *features,
                        GError **error) {
    return feature_store_scan(store, recording, take_rows, &(Thinning){features, most}, error);
}

bool feature_store_read_thumbnails(FeatureStore *store, Recording *recording, GError **error) {
    g_array_set_size(recording->thumbnails, 0);
    return recording->kind == RECORDING_TABLE ||
           sampler_read_thumbnails(store->sampler, stretch_of(store, recording),
                                   store->thumbnails_each, recording->thumbnails, error);
}
