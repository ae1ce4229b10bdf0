#include "api/loading.h"

#include "api/overwriting.h"
#include "api/reducing.h"
#include "formats/numbers.h"
#include "procedure/rules.h"
#include "procedure/step_model.h"
#include "review/cycles.h"

#include <string.h>

const Setting cycles_settings[] = {
    {"cycles", SETTING_FLAG, NULL, NULL,
     "Take each repetition in a long recording as one of its own"},
    {0},
};

static bool check_file(const Call *call, const char *flag, GError **error) {
    const char *path = settings_text(call->settings, flag);
    return !path || g_file_test(path, G_FILE_TEST_EXISTS) ||
           fail(error, ERROR_IO, "%s: no such file; check the path given to --%s", path, flag);
}

bool check_labels_file(const Call *call, GError **error) {
    return check_file(call, "labels", error) && check_file(call, "outline", error);
}

bool load_found(Call *call, GPtrArray *recordings, Procedure *procedure, GError **error) {
    g_ptr_array_unref(procedure->recordings);
    procedure->recordings = g_ptr_array_ref(recordings);
    g_autoptr(Streams) streams = streams_new(NULL, call->settings, call->job, error);
    if (!streams || !streams_prepare(streams, recordings, error))
        return false;
    json_decref(procedure->recipe);
    procedure->recipe = json_deep_copy(streams_recipe(streams));
    return reducing_fit(streams, recordings, procedure->model, call->settings, call->job, error);
}

bool load_for_learning(Call *call, const char *const *inputs, Procedure *procedure,
                       GError **error) {
    g_autoptr(GPtrArray) recordings = recordings_find(inputs, call->settings, call->job, error);
    return recordings && load_found(call, recordings, procedure, error);
}

GPtrArray *load_apart(Call *call, const char *input, GError **error) {
    g_autoptr(Tensors) reducer = tensors_new();
    Procedure holder = {.recordings = recordings_new(), .model = reducer};
    if (!load_for_learning(call, (const char *[]){input, NULL}, &holder, error))
        g_clear_pointer(&holder.recordings, g_ptr_array_unref);
    json_decref(holder.recipe);
    return holder.recordings;
}

bool reader_open(Reader *reader, Call *call, GError **error) {
    reader->procedure = procedure_open(call->procedure, PROCEDURE_READ, error);
    if (reader->procedure)
        procedure_tell(reader->procedure, call->job);
    return reader->procedure &&
           overwriting_check_recordings(call, reader->procedure->recordings, error);
}

void reader_clear(Reader *reader) {
    step_model_clear(&reader->model);
    g_clear_pointer(&reader->streams, streams_free);
    g_clear_pointer(&reader->procedure, procedure_free);
    g_clear_pointer(&reader->named, g_hash_table_unref);
}

GPtrArray *reader_find(Reader *reader, Call *call, const char *const *inputs, GError **error) {
    const Procedure *procedure = reader->procedure;
    if (!procedure->recipe) {
        g_set_error(error, STEPWISE_ERROR, ERROR_USAGE,
                    "%s was made from labels alone, so it cannot read %s; make it again with its "
                    "recordings, or plan with --from-step and --to-step",
                    procedure->folder, inputs[0]);
        return NULL;
    }
    if (!reader->streams)
        reader->streams = streams_new(procedure->recipe, call->settings, call->job, error);
    return reader->streams ? streams_find(reader->streams, inputs, error) : NULL;
}

bool reader_load(Reader *reader, Call *call, GPtrArray *recordings, bool with_thumbnails,
                 GError **error) {
    return overwriting_check_recordings(call, recordings, error) &&
           streams_prepare(reader->streams, recordings, error) &&
           reducing_apply(reader->streams, recordings, reader->procedure->model, with_thumbnails,
                          call->job, error);
}

GPtrArray *reader_recordings(Reader *reader, Call *call, const char *const *inputs,
                             bool with_thumbnails, GError **error) {
    g_autoptr(GPtrArray) recordings = reader_find(reader, call, inputs, error);
    return recordings && reader_load(reader, call, recordings, with_thumbnails, error)
               ? g_steal_pointer(&recordings)
               : NULL;
}

bool reader_reference(const Reader *reader, Reference *reference, GError **error) {
    const Procedure *procedure = reader->procedure;
    *reference = procedure_reference(procedure);
    if (!procedure_need_model(procedure, error))
        return false;
    g_autoptr(GArray) sample = reference_sample(*reference, 1);
    return (sample->len > 0 && task_graph_size(procedure->graph) > 0) ||
           fail(error, ERROR_INPUT,
                "%s/segments.csv gives none of the procedure's recordings a step; restore it, or "
                "learn again with --force",
                procedure->folder);
}

const StepModel *reader_step_model(Reader *reader, const Call *call, GError **error) {
    return reader->model.steps ||
                   procedure_step_model(reader->procedure, &reader->model, call->job, error)
               ? &reader->model
               : NULL;
}

GPtrArray *reader_performances(Reader *reader, Call *call, bool with_thumbnails, GError **error) {
    bool cycles = settings_flag(call->settings, "cycles"); /* thumbnails show its fades */
    g_autoptr(GPtrArray) recordings =
        reader_recordings(reader, call, call->inputs, with_thumbnails || cycles, error);
    if (!recordings || !cycles)
        return g_steal_pointer(&recordings);
    Reference reference;
    return reader_reference(reader, &reference, error) && reader_step_model(reader, call, error)
               ? cycles_recognise(recordings, reference, &reader->model, call->job, error)
               : NULL;
}

static bool names_something(const Reader *reader, const char *text) {
    return g_file_test(text, G_FILE_TEST_EXISTS) ||
           recordings_index(reader->procedure->recordings, text) >= 0;
}

static bool not_found(const Reader *reader, const char *text, GError **error) {
    const GPtrArray *own = reader->procedure->recordings;
    g_autofree const char **names = g_new0(const char *, own->len + 1);
    for (int i = 0; i < (int)own->len; i++)
        names[i] = recordings_at(own, i)->name;
    g_autofree char *suggestion = suggestion_new(text, names, own->len);
    return fail(error, ERROR_IO, "%s is neither a file nor a recording of %s%s; check the path",
                text, reader->procedure->folder, suggestion);
}

const Recording *reader_recording(Reader *reader, Call *call, const char *text, GError **error) {
    if (!names_something(reader, text) && !not_found(reader, text, error))
        return NULL;
    const GPtrArray *own = reader->procedure->recordings;
    if (!g_file_test(text, G_FILE_TEST_EXISTS))
        return recordings_at(own, recordings_index(own, text));
    if (!reader->named)
        reader->named =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)recording_free);
    if (g_hash_table_contains(reader->named, text))
        return g_hash_table_lookup(reader->named, text);
    g_autoptr(GPtrArray) found =
        reader_recordings(reader, call, (const char *[]){text, NULL}, true, error);
    if (!found)
        return NULL;
    if (found->len != 1) {
        g_set_error(error, STEPWISE_ERROR, ERROR_USAGE, "%s holds %u recordings; name one of them",
                    text, found->len);
        return NULL;
    }
    Recording *recording = g_ptr_array_steal_index(found, 0);
    g_hash_table_insert(reader->named, g_strdup(text), recording);
    return recording;
}

bool reader_observe(Reader *reader, Call *call, const char *text, ObservedMoment *observation,
                    GError **error) {
    const char *at = names_something(reader, text) ? NULL : strrchr(text, '@');
    double time = NAN;
    if (at && (!seconds_parse(at + 1, &time) || isnan(time)))
        return fail(error, ERROR_USAGE,
                    "%s is no file, and '%s' is no time; write a moment as RECORDING@12.5", text,
                    at + 1);
    g_autofree char *name = g_strndup(text, at ? (size_t)(at - text) : strlen(text));
    const Recording *recording = reader_recording(reader, call, name, error);
    if (!recording)
        return false;
    double sample = 1 / recording->rate;
    if (time < recording->start - sample || time > recording->end + sample)
        return fail(error, ERROR_USAGE,
                    "%s: the recording runs from %g s to %g s; name a moment in it", text,
                    recording->start, recording->end);
    *observation = (ObservedMoment){recording, time};
    return true;
}
