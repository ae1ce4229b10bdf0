#include "api/loading.h"
#include "base/files.h"
#include "features/table.h"
#include "learn/learn.h"

static const Setting features_settings[] = {
    {"procedure", SETTING_PATH, NULL, "PROC", "Write this procedure's embeddings instead"},
    {"cycles", SETTING_FLAG, NULL, NULL, "Sample at the rate that `learn --cycles` would"},
    {0},
};

static void list_settings(GPtrArray *tables) {
    add_settings(tables, features_settings);
    add_settings(tables, input_settings);
    add_settings(tables, recipe_settings);
}

typedef struct {
    const char *folder;
    FeatureStore *store;
    GPtrArray *recordings;
    /* For embeddings; otherwise NULL. */
    const Procedure *procedure;
    const Settings *learned_with;
    atomic_int columns;
} Writing;

static char *table_path_new(const char *folder, const Recording *recording) {
    g_autofree char *file = g_strconcat(recording->name, ".npy", NULL);
    return g_build_filename(folder, file, NULL);
}

static bool check_outputs(const Writing *writing, GError **error) {
    for (int i = 0; writing->folder && i < (int)writing->recordings->len; i++) {
        const Recording *recording = recordings_at(writing->recordings, i);
        g_auto(GStrv) parts = g_strsplit(recording->name, "/", -1);
        g_autofree char *path = table_path_new(writing->folder, recording);
        if (g_strv_contains((const char *const *)parts, ".."))
            return fail(error, ERROR_INPUT, "the name '%s' leads out of %s; change it in the list",
                        recording->name, writing->folder);
        if (g_strv_contains((const char *const *)parts, ".") ||
            g_strv_contains((const char *const *)parts, ""))
            return fail(error, ERROR_INPUT,
                        "the name '%s' has an empty or '.' part, so its table could replace "
                        "another; change it in the list",
                        recording->name);
        if (paths_same_file(path, recording->path))
            return fail(error, ERROR_USAGE,
                        "%s is an input and would be replaced; give -o another folder", path);
    }
    return true;
}

static bool add_embedding(Writing *writing, const Recording *recording, TableWriter *writer,
                          GError **error) {
    const Tensors *model = writing->procedure->model;
    g_auto(Matrix) reduced = {0}, embedded = {0};
    if (!load_reduced(writing->store, recording, model, &reduced, error) ||
        !learn_embed(model, writing->learned_with, reduced, &embedded, error))
        return false;
    writing->columns = embedded.cols;
    return table_writer_add((RowBlock){embedded, 0, embedded.rows}, writer, error);
}

static bool write_table(int index, void *data, GError **error) {
    Writing *writing = data;
    const Recording *recording = recordings_at(writing->recordings, index);
    g_autofree char *path = table_path_new(writing->folder, recording);
    g_auto(TableWriter) writer = table_writer(path);
    if (writing->procedure)
        return add_embedding(writing, recording, &writer, error) &&
               table_writer_finish(&writer, recording, NULL, error);
    return feature_store_scan(writing->store, recording, table_writer_add, &writer, error) &&
           table_writer_finish(&writer, recording, feature_store_recipe(writing->store), error);
}

static json_t *result_new(const Writing *writing) {
    json_t *tables = json_array();
    for (int i = 0; i < (int)writing->recordings->len; i++) {
        const Recording *recording = recordings_at(writing->recordings, i);
        g_autofree char *path = writing->folder ? table_path_new(writing->folder, recording) : NULL;
        int rows = (int)sample_count(recording->end - recording->start, recording->rate);
        json_array_append_new(tables, json_pack("{ss so si sf sf}", "recording", recording->name,
                                                "file", json_text(path), "rows", rows, "start",
                                                recording->start, "end", recording->end));
    }
    const json_t *recipe = feature_store_recipe(writing->store);
    int columns = writing->columns ? writing->columns : (int)json_get_number(recipe, "columns");
    return json_pack("{so sf si sI sO}", "recordings", tables, "rate",
                     json_get_number(recipe, "rate"), "columns", columns, "sampled",
                     (json_int_t)feature_store_sampled(writing->store), "recipe", recipe);
}

static bool write_all(Call *call, Writing *writing, GError **error) {
    const json_t *recipe = writing->procedure ? writing->procedure->recipe : NULL;
    g_autoptr(FeatureStore) store = feature_store_new(recipe, call->settings, call->job, error);
    g_autoptr(GPtrArray) recordings = store ? feature_store_find(store, call->inputs, error) : NULL;
    writing->store = store;
    writing->recordings = recordings;
    if (!recordings || !check_outputs(writing, error) ||
        !feature_store_prepare(store, recordings, error))
        return false;
    if (writing->folder && !job_parallel(call->job, "Writing tables", (int)recordings->len,
                                         write_table, writing, error))
        return false;
    call->json = result_new(writing);
    return true;
}

static bool run(Call *call, GError **error) {
    Writing writing = {.folder = call->first};
    if (writing.folder && !*writing.folder)
        return fail(error, ERROR_USAGE, "the output's name is empty; name a folder");
    const char *folder = settings_text(call->settings, "procedure");
    if (!folder)
        return write_all(call, &writing, error);
    for (const Setting *setting = recipe_settings; setting->name; setting++)
        if (settings_given(call->settings, setting->name))
            return fail(error, ERROR_USAGE,
                        "a procedure is applied with its own recipe; leave out --%s or --procedure",
                        setting->name);
    g_autoptr(Procedure) procedure = procedure_open(folder, PROCEDURE_READ, error);
    if (!procedure || !procedure_need_model(procedure, error))
        return false;
    g_autoptr(Settings) learned_with = learn_settings_from_json(procedure->settings, error);
    writing.procedure = procedure;
    writing.learned_with = learned_with;
    return learned_with && write_all(call, &writing, error);
}

const Command features_command = {"features", NEEDS_INPUTS, list_settings, run};

StwStatus stw_features(StwContext *context, const char *const *inputs, const char *folder,
                       const StwOptions *options, StwResult **result) {
    return command_run(&features_command, (Call){.inputs = inputs, .first = folder}, context,
                       options, result);
}
