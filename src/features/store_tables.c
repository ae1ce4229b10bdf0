/* Preparing feature tables. */
#include "features/store_state.h"

static Table *table_at(Batch batch, guint index) {
    const Recording *recording = batch_sound(batch, index, true);
    return recording ? &source_of(batch.store, recording)->table : NULL;
}

/* A table with a note is ours, and has time down its rows. */
static bool orient(Batch batch, GError **error) {
    g_autoptr(GPtrArray) tables = g_ptr_array_new();
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < batch.recordings->len; i++) {
        Table *table = table_at(batch, i);
        if (table && !table->has_note && g_hash_table_add(seen, table)) {
            g_ptr_array_add(tables, table);
            g_ptr_array_add(paths, recordings_at(batch.recordings, (int)i)->path);
        }
    }
    FeatureStore *store = batch.store;
    return tables_orient((Table *const *)tables->pdata, (const char *const *)paths->pdata,
                         (int)tables->len, &store->recipe,
                         settings_text(store->settings, "time-axis"), store->job, error);
}

/* The first table of the commonest width, or -1: the others are the odd ones out. */
static int typical_table(Batch batch) {
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    int typical = -1, most = 0;
    for (guint i = batch.recordings->len; i-- > 0;) {
        const Table *table = table_at(batch, i);
        if (!table)
            continue;
        void *width = GINT_TO_POINTER(table_columns(table));
        int same = GPOINTER_TO_INT(g_hash_table_lookup(counts, width)) + 1;
        g_hash_table_insert(counts, width, GINT_TO_POINTER(same));
        if (same >= most) {
            most = same;
            typical = (int)i;
        }
    }
    return typical;
}

static bool check_video_settings(const FeatureStore *store, const Table *table, const char *path,
                                 GError **error) {
    if (settings_given(store->settings, "fps") && !settings_given(store->settings, "rate") &&
        !table->has_note)
        return fail(error, ERROR_USAGE,
                    "--fps is for videos, and %s is a feature table; give its rows a second with "
                    "--rate",
                    path);
    for (const Setting *setting = recipe_settings; setting->name; setting++)
        if (settings_given(store->settings, setting->name))
            job_warn(store->job, "--%s is for videos; feature tables are used as they are",
                     setting->name);
    return true;
}

/* Tables that `features` made pass their recipe on, so that the procedure also reads videos. */
static bool adopt_recipe(FeatureStore *store, const Table *table, const char *path,
                         GError **error) {
    bool has_rate = settings_given(store->settings, "rate");
    double rate = has_rate          ? rate_as_stored(settings_real(store->settings, "rate"))
                  : table->has_note ? table->rate
                                    : 1;
    if (!table->recipe.backbone || rate != table->rate) {
        store->recipe = (Recipe){rate, table_columns(table), table->transposed};
        return true;
    }
    g_autoptr(json_t) copy = recipe_to_json(&table->recipe);
    return recipe_from_json(&store->recipe, copy, path, error);
}

/* `model` is what the recipe was taken from, for messages. */
static bool check_fit(const Recipe *recipe, const Table *table, const char *path, const char *model,
                      GError **fault) {
    if (table_columns(table) != recipe->columns)
        return fail(fault, ERROR_INPUT,
                    "%s has %d columns but %s has %d; use one extractor for all recordings, or "
                    "give --time-axis %s if time runs that way",
                    path, table_columns(table), model, recipe->columns,
                    table->transposed ? "rows" : "columns");
    if (recipe->backbone && table->recipe.backbone &&
        !g_str_equal(recipe_hash(recipe).text, recipe_hash(&table->recipe).text))
        return fail(fault, ERROR_INPUT,
                    "%s was made with another backbone, size, crop or precision than %s; make it "
                    "again with the same settings, or give its video",
                    path, model);
    return true;
}

/* The user's word comes first, then the table's note, then the recipe. */
static void set_times(Table *table, const FeatureStore *store, const char *path) {
    bool has_rate = settings_given(store->settings, "rate");
    double rate =
        has_rate ? rate_as_stored(settings_real(store->settings, "rate")) : store->recipe.rate;
    if (table->has_note && (!has_rate || rate == table->rate))
        return;
    if (table->has_note)
        job_warn(store->job, "%s was written at %g rows a second; taking --rate %g instead", path,
                 table->rate, rate);
    table->rate = table->frame_rate = rate;
    table->start = 0;
    table->end = table_samples(table) / rate;
}

static bool place(Batch batch, Recording *recording, Table *table, GError **fault) {
    set_times(table, batch.store, recording->path);
    recording->frame_rate = table->frame_rate;
    /* A stretch begins with a whole row. */
    double rows_before = floor(fmax(0, recording->start - table->start) * table->rate + 0.5);
    if (recording->start < table->end)
        recording->start = table->start + fmin(rows_before, table_samples(table) - 1) / table->rate;
    recording->end = fmax(recording->end, fmin(recording->start + 1 / table->rate, table->end));
    return batch_place(batch, recording, table->start, table->end, fault);
}

bool batch_prepare_tables(Batch batch, GError **error) {
    FeatureStore *store = batch.store;
    if (!orient(batch, error))
        return false;
    int typical = typical_table(batch);
    if (typical < 0)
        return true;
    const char *model = store->recipe_json ? "the procedure" : "the backbone's output";
    if (store->recipe.columns == 0) {
        const Table *table = table_at(batch, typical);
        model = recordings_at(batch.recordings, typical)->path;
        recipe_clear(&store->recipe);
        if (!check_video_settings(store, table, model, error) ||
            !adopt_recipe(store, table, model, error))
            return false;
    }
    for (guint i = 0; i < batch.recordings->len; i++) {
        Recording *recording = recordings_at(batch.recordings, (int)i);
        Table *table = table_at(batch, i);
        if (table && check_fit(&store->recipe, table, recording->path, model, &batch.faults[i]))
            place(batch, recording, table, &batch.faults[i]);
    }
    return true;
}
