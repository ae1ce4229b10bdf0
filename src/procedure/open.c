#include "procedure/stored.h"

#include "base/files.h"
#include "base/limits.h"
#include "nn/safetensors.h"

/* How often a reader starts again because an update went past it. */
enum { READ_ATTEMPTS = 4 };

static bool check_version(const json_t *manifest, const char *path, GError **error) {
    json_int_t version = json_integer_value(json_object_get(manifest, "format_version"));
    if (version > PROCEDURE_FORMAT)
        return fail(error, ERROR_INPUT,
                    "%s has format version %" JSON_INTEGER_FORMAT
                    ", and this stepwise reads up to version %d; install a newer stepwise",
                    path, version, PROCEDURE_FORMAT);
    return version >= 1 ||
           fail(error, ERROR_INPUT,
                "%s has no \"format_version\", so stepwise did not write it; name a folder that "
                "`stepwise learn` made",
                path);
}

static bool read_states(Procedure *procedure, const json_t *states, const char *path,
                        GError **error) {
    if (json_array_size(states) > LIMIT_STEPS)
        return fail(error, ERROR_LIMIT, "%s has more than %d states; restore the file", path,
                    LIMIT_STEPS);
    for (size_t i = 0; i < json_array_size(states); i++) {
        const json_t *id = json_array_get(states, i);
        int step = json_is_null(id) ? ROW_BACKGROUND
                                    : task_graph_find_id(procedure->graph, json_integer_value(id));
        if (step < 0 && !json_is_null(id))
            return fail(error, ERROR_INPUT,
                        "%s: the step with the id %" JSON_INTEGER_FORMAT " is gone; put it back, "
                        "and drop it with `stepwise rename PROC NAME background`",
                        path, json_integer_value(id));
        g_array_append_val(procedure->step_of_state, step);
    }
    return true;
}

static bool read_model(const Procedure *procedure, const json_t *files, const char *kind,
                       Tensors **model, GError **error) {
    g_autofree char *path = part_path_new(procedure, files, kind, error);
    g_autoptr(GBytes) bytes = path ? part_read(path, error) : NULL;
    g_autoptr(Safetensors) file = bytes ? safetensors_parse(bytes, path, error) : NULL;
    tensors_free(*model);
    *model = file ? safetensors_read_all(file, error) : NULL;
    return *model != NULL;
}

static bool read_planner(Procedure *procedure, const json_t *files, GError **error) {
    if (read_model(procedure, files, "planner", &procedure->planner_model, error))
        return true;
    g_prefix_error(error, "the planner cannot be read until you run `stepwise train-planner %s`: ",
                   procedure->folder);
    return false;
}

static bool read_recordings(Procedure *procedure, const json_t *files, const json_t *list,
                            GError **error) {
    g_autofree char *path = part_path_new(procedure, files, "recordings", error);
    g_autoptr(GBytes) bytes = path ? part_read(path, error) : NULL;
    if (!bytes || !recordings_restore(procedure, list, bytes, path, error))
        return false;
    procedure->stored->recordings = g_ptr_array_ref(procedure->recordings);
    procedure->stored->recording_count = procedure->recordings->len;
    return true;
}

static void keep_remark(void *remarks, int level, const char *message) {
    json_array_append_new(remarks, json_pack("[io]", level, json_text(message)));
}

void procedure_tell(Procedure *procedure, Job *job) {
    json_t *remarks = procedure->stored->remarks;
    for (size_t i = 0; i < json_array_size(remarks); i++) {
        const json_t *remark = json_array_get(remarks, i);
        const char *message = json_string_value(json_array_get(remark, 1));
        if (json_integer_value(json_array_get(remark, 0)) == LOG_WARNING)
            job_warn(job, "%s", message);
        else
            job_note(job, "%s", message);
    }
    json_array_clear(remarks);
}

static bool read_words(Procedure *procedure, GError **error) {
    const json_t *every = json_object_get(procedure->stored->manifest, "marked_every");
    for (size_t i = 0; i < json_array_size(every); i++)
        json_object_set_new(procedure->every, json_string_value(json_array_get(every, i)),
                            json_true());
    written_restore(procedure);
    Job job = {.log = keep_remark, .log_user = procedure->stored->remarks};
    g_mutex_init(&job.listening);
    bool read = procedure_read_sheets(procedure, &job, error);
    g_mutex_clear(&job.listening);
    return read;
}

static json_t *object_or_null(json_t *value) {
    return json_is_object(value) ? json_incref(value) : NULL;
}

static bool read_procedure(Procedure *procedure, ProcedureAccess access, GError **error) {
    g_autofree char *path = procedure_path_new(procedure, MANIFEST_FILE);
    json_t *manifest = procedure->stored->manifest = file_read_json(path, error);
    if (!manifest || !check_version(manifest, path, error))
        return false;
    if (manifests_catch_up(procedure)) {
        g_autofree char *note = g_strdup_printf(
            "%s is older than the last update; only your changes in it are taken.", path);
        keep_remark(procedure->stored->remarks, LOG_NOTE, note);
        manifest = procedure->stored->manifest;
    }
    json_t *settings = NULL, *recipe = NULL, *quality = NULL, *states = NULL, *recordings = NULL;
    json_t *planner = NULL, *files = NULL, *written = NULL;
    json_error_t fault = {.text = "a part has the wrong type"};
    if (json_unpack_ex(manifest, &fault, 0, "{so so so so so so so so s{} s[] s[] s{}}", "settings",
                       &settings, "recipe", &recipe, "quality", &quality, "states", &states,
                       "recordings", &recordings, "planner", &planner, "files", &files, "written",
                       &written, "settings", "states", "recordings", "written") != 0)
        return fail(error, ERROR_INPUT,
                    "%s is not whole (%s); restore the file, or learn again with --force", path,
                    fault.text);
    json_object_update(procedure->settings, settings);
    procedure->recipe = object_or_null(recipe);
    procedure->quality = object_or_null(quality);
    procedure->planner = access == PROCEDURE_NEW_PLANNER ? NULL : object_or_null(planner);
    task_graph_free(procedure->graph);
    procedure->graph = task_graph_from_json(manifest, path, error);
    return procedure->graph && written_restore_loops(procedure, path, error) &&
           read_states(procedure, states, path, error) &&
           read_model(procedure, files, "model", &procedure->model, error) &&
           (!procedure->planner || read_planner(procedure, files, error)) &&
           read_recordings(procedure, files, recordings, error) && read_words(procedure, error);
}

Procedure *procedure_open(const char *folder, ProcedureAccess access, GError **error) {
    if (!procedure_exists(folder)) {
        g_set_error(error, STEPWISE_ERROR, ERROR_USAGE,
                    "%s is not a procedure (it holds no " MANIFEST_FILE
                    "); make one with `stepwise learn RECORDINGS -o %s`",
                    folder, folder);
        return NULL;
    }
    /* Readers take no lock, so that a read-only folder works. */
    for (int attempt = 1;; attempt++) {
        g_autoptr(Procedure) procedure = procedure_new(folder);
        if (access != PROCEDURE_READ && !procedure_lock(procedure, error))
            return NULL;
        g_autoptr(GError) cause = NULL;
        procedure->stored->seen = editable_files_digest_new(procedure);
        bool read = read_procedure(procedure, access, &cause);
        if (procedure_stale(procedure) && attempt < READ_ATTEMPTS)
            continue;
        if (read)
            return g_steal_pointer(&procedure);
        g_propagate_error(error, g_steal_pointer(&cause));
        return NULL;
    }
}
