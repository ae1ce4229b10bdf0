#include "api/loading.h"
#include "api/reducing.h"
#include "base/files.h"
#include "features/stream_choice.h"
#include "features/table.h"
#include "formats/csv.h"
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
    bool by_stream; /* each has a folder of its own */
    Streams *streams;
    GArray *tables; /* of Written */
    /* For embeddings; otherwise NULL. */
    const Procedure *procedure;
    const Settings *learned_with;
    atomic_int columns;
} Writing;

typedef struct {
    const Recording *source; /* a recording, or a part of one */
    int stream;
    char *file; /* from the folder */
} Written;

static void written_clear(void *written) {
    g_free(((Written *)written)->file);
}

static bool check_name(const char *name, const char *folder, GError **error) {
    g_auto(GStrv) parts = g_strsplit(name, "/", -1);
    if (g_strv_contains((const char *const *)parts, ".."))
        return fail(error, ERROR_INPUT, "the name '%s' leads out of %s; change it in the list",
                    name, folder);
    if (g_strv_contains((const char *const *)parts, ".") ||
        g_strv_contains((const char *const *)parts, ""))
        return fail(error, ERROR_INPUT,
                    "the name '%s' has an empty or '.' part, so its table could replace another; "
                    "change it in the list",
                    name);
    return true;
}

static bool check_names(const GPtrArray *recordings, const char *folder, GError **error) {
    for (int i = 0; folder && i < (int)recordings->len; i++)
        if (!check_name(recordings_at(recordings, i)->name, folder, error))
            return false;
    return true;
}

/* The later parts of a stream lie in folders of their own, where no other name can meet theirs. */
static bool add_table(Writing *writing, const Recording *source, int stream, guint part,
                      GError **error) {
    const char *name = writing->by_stream ? streams_name(writing->streams, stream) : NULL;
    g_autofree char *later = part > 0 ? g_strdup_printf(".%u", part + 1) : g_strdup("");
    Written table = {source, stream,
                     name ? g_strconcat(name, later, "/", source->name, ".npy", NULL)
                          : g_strconcat(source->name, ".npy", NULL)};
    g_array_append_val(writing->tables, table);
    if (!writing->folder)
        return true;
    g_autofree char *path = g_build_filename(writing->folder, table.file, NULL);
    return (!name || check_name(name, writing->folder, error)) &&
           (!paths_same_file(path, source->path) ||
            fail(error, ERROR_USAGE, "%s is an input and would be replaced; give -o another folder",
                 path));
}

static bool list_tables(Writing *writing, Recording *recording, GError **error) {
    if (writing->procedure)
        return add_table(writing, recording, 0, 0, error);
    for (int s = 0; s < streams_count(writing->streams); s++) {
        g_autoptr(GPtrArray) parts = streams_parts_new(writing->streams, recording, s);
        for (guint p = 0; p < parts->len; p++)
            if (!add_table(writing, parts->pdata[p], s, p, error))
                return false;
    }
    return true;
}

static const Written *table_at(const Writing *writing, guint index) {
    return &g_array_index(writing->tables, Written, index);
}

/* A table has the recording's times where it can; those before 0 need an offset in the list. */
static double shift_of(const Writing *writing, const Recording *source) {
    return writing->procedure || source->start + source->offset < 0 ? 0 : source->offset;
}

static bool write_table(int index, void *data, GError **error) {
    Writing *writing = data;
    const Written *table = table_at(writing, index);
    g_autofree char *path = g_build_filename(writing->folder, table->file, NULL);
    g_auto(TableWriter) writer = table_writer(path);
    Recording shifted = *table->source;
    shifted.start += shift_of(writing, table->source);
    shifted.end += shift_of(writing, table->source);
    FeatureStore *store = streams_store(writing->streams, table->stream);
    writer.motion = !writing->procedure && json_object_get(feature_store_recipe(store), "motion");
    if (!writing->procedure)
        return feature_store_scan(store, table->source, table_writer_add, &writer, error) &&
               table_writer_finish(&writer, &shifted, feature_store_recipe(store), error);
    g_auto(Matrix) embedded = {0};
    if (!learn_embed(writing->procedure->model, writing->learned_with, shifted.features, &embedded,
                     error))
        return false;
    writing->columns = embedded.cols;
    return table_writer_add((RowBlock){embedded, 0, embedded.rows}, &writer, error) &&
           table_writer_finish(&writer, &shifted, NULL, error);
}

static bool write_list(const Writing *writing, const GPtrArray *recordings, const char *path,
                       GError **error) {
    g_autoptr(GString) csv = g_string_new("recording,stream,file,task,offset\n");
    for (guint i = 0, r = 0; i < writing->tables->len; i++) {
        const Written *table = table_at(writing, i);
        const Recording *source = table->source;
        while (!g_str_equal(recordings_at(recordings, (int)r)->name, source->name))
            r++;
        const char *cells[] = {source->name, source->stream, table->file,
                               recordings_at(recordings, (int)r)->task};
        for (size_t c = 0; c < G_N_ELEMENTS(cells); c++) {
            csv_append_text(csv, cells[c] ? cells[c] : "");
            g_string_append_c(csv, ',');
        }
        g_string_append_printf(csv, "%.12g\n", source->offset - shift_of(writing, source));
    }
    return file_write_text(path, csv->str, error);
}

static json_t *result_new(const Writing *writing, const char *list) {
    json_t *tables = json_array();
    for (guint i = 0; i < writing->tables->len; i++) {
        const Recording *source = table_at(writing, i)->source;
        g_autofree char *path =
            writing->folder ? g_build_filename(writing->folder, table_at(writing, i)->file, NULL)
                            : NULL;
        int rows = (int)sample_count(source->end - source->start, source->rate);
        double shift = shift_of(writing, source);
        json_array_append_new(tables, json_pack("{ss so si sf sf ss*}", "recording", source->name,
                                                "file", json_text(path), "rows", rows, "start",
                                                source->start + shift, "end", source->end + shift,
                                                "stream", source->stream));
    }
    json_int_t sampled = 0;
    for (int s = 0; s < streams_count(writing->streams); s++)
        sampled += feature_store_sampled(streams_store(writing->streams, s));
    const json_t *sampled_by = streams_recipe(writing->streams);
    g_autoptr(json_t) recipe =
        writing->procedure ? json_deep_copy(sampled_by) : recipe_json_still_new(sampled_by);
    int columns = writing->columns ? writing->columns : (int)json_get_number(recipe, "columns");
    return json_pack("{so sf si sI sO so*}", "recordings", tables, "rate",
                     table_at(writing, 0)->source->rate, "columns", columns, "sampled", sampled,
                     "recipe", recipe, "list", list ? json_text(list) : NULL);
}

/* A list gives all its streams, but a data set its first camera unless more are asked for. */
static bool choose_layout(Call *call, Writing *writing, const GPtrArray *recordings,
                          GError **error) {
    g_autoptr(GPtrArray) names = stream_names_new(recordings, call->settings, NULL, error);
    if (!names || names->len == 0)
        return names != NULL;
    bool listed = false;
    for (int i = 0; i < (int)recordings->len; i++) {
        const GPtrArray *parts = recordings_at(recordings, i)->parts;
        listed |= parts && recordings_at(parts, 0)->name;
    }
    writing->by_stream = listed || settings_given(call->settings, "streams") ||
                         (settings_given(call->settings, "camera") && names->len > 1);
    if (!writing->by_stream && names->len > 1)
        job_note(call->job, "Writing the stream '%s'; --streams names others.",
                 (char *)names->pdata[0]);
    if (!writing->by_stream)
        settings_put(call->settings, "camera", names->pdata[0]);
    return true;
}

static bool write_all(Call *call, Writing *writing, GError **error) {
    const Procedure *procedure = writing->procedure;
    g_autoptr(Streams) streams =
        streams_new(procedure ? procedure->recipe : NULL, call->settings, call->job, error);
    g_autoptr(GPtrArray) recordings = streams ? streams_find(streams, call->inputs, error) : NULL;
    g_autoptr(GArray) tables = g_array_new(false, false, sizeof(Written));
    g_array_set_clear_func(tables, written_clear);
    writing->streams = streams;
    writing->tables = tables;
    if (!recordings || !check_names(recordings, writing->folder, error) ||
        (!procedure && !choose_layout(call, writing, recordings, error)) ||
        !streams_prepare(streams, recordings, error))
        return false;
    for (int i = 0; i < (int)recordings->len; i++)
        if (!list_tables(writing, recordings_at(recordings, i), error))
            return false;
    g_autofree char *list = writing->folder && writing->by_stream
                                ? g_build_filename(writing->folder, "streams.csv", NULL)
                                : NULL;
    for (const char *const *input = call->inputs; list && *input; input++)
        if (paths_same_file(list, *input))
            return fail(error, ERROR_USAGE,
                        "%s is an input and would be replaced; give -o another folder", list);
    if (writing->folder && ((procedure && !reducing_apply(streams, recordings, procedure->model,
                                                          false, call->job, error)) ||
                            !job_parallel(call->job, "Writing tables", (int)tables->len,
                                          write_table, writing, error) ||
                            (list && !write_list(writing, recordings, list, error))))
        return false;
    call->json = result_new(writing, list);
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
