/* Preparing feature tables. */
#include "features/store_state.h"

#include "base/limits.h"
#include "math/quantile.h"

/* Tables from one logger share their flaws, so only this many have theirs told. */
enum { MOST_TOLD = 4 };

static Table *table_at(Batch batch, guint index) {
    const Recording *recording = batch_sound(batch, index, true);
    return recording ? &source_of(batch.store, recording)->table : NULL;
}

/* A table with a note, times or headings has time down its rows. */
static bool orient(Batch batch, GError **error) {
    g_autoptr(GPtrArray) tables = g_ptr_array_new();
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < batch.recordings->len; i++) {
        Table *table = table_at(batch, i);
        bool open = table && (settings_given(batch.store->settings, "time-axis") ||
                              !(table->has_times || table->text.names));
        if (open && !table->has_note && g_hash_table_add(seen, table)) {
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
        !table->has_note && !table->listed_rate)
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

static double given_rate(const FeatureStore *store, const Table *table) {
    return rate_as_stored(table->listed_rate ? table->listed_rate
                                             : settings_real(store->settings, "rate"));
}

/* A rate that overruled the time columns at learning goes on doing so. */
static double ruling_rate(const FeatureStore *store, const Table *table) {
    double given = given_rate(store, table);
    return !given && store->recipe.rate_holds ? store->recipe.picture_rate : given;
}

static void set_times(Table *table, const FeatureStore *store, double assumed) {
    table_set_times(table, table->has_note ? given_rate(store, table) : ruling_rate(store, table),
                    assumed);
}

/* The rate of the median table; or a whole part of it, where one would have too many samples. */
static double common_rate(Batch batch, double assumed) {
    g_autoptr(GArray) rates = g_array_new(false, false, sizeof(double));
    for (guint i = 0; i < batch.recordings->len; i++) {
        Table *table = table_at(batch, i);
        if (!table)
            continue;
        Table timed = *table;
        set_times(&timed, batch.store, assumed);
        g_array_append_val(rates, timed.rate);
    }
    sort_doubles((double *)(void *)rates->data, (int)rates->len);
    double rate = g_array_index(rates, double, rates->len / 2), parts = 1;
    for (guint i = 0; i < batch.recordings->len; i++) {
        if (!table_at(batch, i))
            continue;
        Table timed = *table_at(batch, i);
        set_times(&timed, batch.store, assumed);
        const Recording *recording = recordings_at(batch.recordings, (int)i);
        double span = fmin(recording->end, timed.end) - fmax(recording->start, timed.start);
        /* A wild time must not slow all tables down; it meets the limit instead. */
        parts = fmax(parts, ceil(fmin(span * rate, 4.0 * table_samples(&timed)) / LIMIT_ROWS));
    }
    if (parts > 1)
        job_note(batch.store->job,
                 "Taking %g of the %g rows a second, to stay within %d samples of a recording.",
                 rate / parts, rate, LIMIT_ROWS);
    return CLAMP(rate_as_stored(rate / parts), RECIPE_LEAST_RATE, RECIPE_MOST_RATE);
}

/* The entries of --columns that are about feature tables. */
static char *table_mapping_new(const char *mapping) {
    g_auto(GStrv) entries = mapping_entries_new(mapping);
    g_autoptr(GString) kept = g_string_new(NULL);
    for (char **entry = entries; *entry; entry++)
        if (g_regex_match_simple("^ *(time|skip|keep) *=", *entry, G_REGEX_CASELESS, 0))
            g_string_append_printf(kept, "%s%s", kept->len ? "," : "", *entry);
    return kept->len ? g_strdup(kept->str) : NULL;
}

/* Tables that `features` made pass their recipe on, so that the procedure also reads videos. */
static bool adopt_recipe(Batch batch, const Table *table, const char *path, GError **error) {
    FeatureStore *store = batch.store;
    double given = given_rate(store, table);
    double rate = given             ? given
                  : table->has_note ? table->rate
                  : table_own_rate(table)
                      ? CLAMP(table_own_rate(table), RECIPE_LEAST_RATE, RECIPE_MOST_RATE)
                      : 1;
    if (table->recipe.backbone && rate == table->rate) {
        g_autoptr(json_t) copy = recipe_to_json(&table->recipe);
        return recipe_from_json(&store->recipe, copy, path, error);
    }
    store->recipe = (Recipe){
        .columns = table_columns(table),
        .transposed = table->transposed,
        .headings = table->transposed
                        ? NULL
                        : g_strdupv(table->text.names ? table->text.names : table->recipe.headings),
        .mapping = table_mapping_new(store->mapping),
        .rate_holds = table_disagrees(table, given),
        .picture_rate = rate};
    store->recipe.rate = common_rate(batch, rate);
    return true;
}

/* `model` is what the recipe was taken from, for messages. */
static bool check_fit(const FeatureStore *store, Table *table, const char *path, const char *model,
                      GError **fault) {
    const Recipe *recipe = &store->recipe;
    if (recipe->headings && table->text.names && !table->transposed)
        return table->told || table_pair(table, path, recipe->headings, model, store->job, fault);
    if (!recipe_reads_columns(recipe, (size_t)table_columns(table)))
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
    if (table_columns(table) != recipe->columns && !table->picks) {
        if (recipe->motion && table_samples(table) > 1)
            job_note(store->job, "%s has no motion, so its pictures alone decide.", path);
        table->picks = g_array_new(false, false, sizeof(int));
        for (int c = 0; c < recipe->columns; c++)
            g_array_append_vals(table->picks, &(int){c < table_columns(table) ? c : -1}, 1);
    }
    return true;
}

typedef struct {
    GHashTable *roles; /* that have been told */
    int flawed;        /* tables with warnings */
} Telling;

/* What each table was taken for, before its times are set. */
static void tell(const FeatureStore *store, Table *table, const char *path, Telling *telling) {
    if (table->told)
        return;
    table->told = true;
    double given = given_rate(store, table);
    if (table->has_note && given && given != table->rate)
        job_warn(store->job, "%s was written at %g rows a second; taking --rate %g instead", path,
                 table->rate, given);
    const TextTable *text = &table->text;
    if (text->roles && !table->transposed && g_hash_table_size(telling->roles) < MOST_TOLD &&
        g_hash_table_add(telling->roles, text->roles)) {
        job_note(store->job, "Reading %s with %s.", path, text->roles);
        if (text->counts_frames && !given && !store->recipe_json)
            job_note(store->job, "Taking one frame a second; --rate says how many there are.");
    }
    given = ruling_rate(store, table);
    bool overruled = table_disagrees(table, given);
    if (!(overruled || (text->warnings && text->warnings->len)) || telling->flawed++ >= MOST_TOLD)
        return;
    if (overruled)
        job_warn(store->job,
                 "the time column of %s says %g rows a second; taking --rate %g instead", path,
                 table_own_rate(table), given);
    for (guint i = 0; i < text->warnings->len; i++)
        job_warn(store->job, "%s", (char *)text->warnings->pdata[i]);
}

static bool place(Batch batch, Recording *recording, Table *table, GError **fault) {
    set_times(table, batch.store, recipe_table_rate(&batch.store->recipe));
    recording->frame_rate = table->frame_rate;
    /* A stretch begins with a whole row. */
    double rows_before = floor(fmax(0, recording->start - table->start) * table->rate + 0.5);
    double rows = sample_count(table->end - table->start, table->rate);
    if (recording->start < table->end)
        recording->start = table->start + fmin(rows_before, rows - 1) / table->rate;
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
            !adopt_recipe(batch, table, model, error))
            return false;
    }
    g_autoptr(GHashTable) roles = g_hash_table_new(g_str_hash, g_str_equal);
    Telling telling = {roles};
    for (guint i = 0; i < batch.recordings->len; i++) {
        Recording *recording = recordings_at(batch.recordings, (int)i);
        Table *table = table_at(batch, i);
        if (!table || !check_fit(store, table, recording->path, model, &batch.faults[i]))
            continue;
        tell(store, table, recording->path, &telling);
        place(batch, recording, table, &batch.faults[i]);
    }
    if (telling.flawed > MOST_TOLD)
        job_warn(store->job,
                 "%d more tables have such flaws; `stepwise features` on one names them",
                 telling.flawed - MOST_TOLD);
    return true;
}
