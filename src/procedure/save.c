#include "procedure/stored.h"

#include "base/files.h"
#include "nn/safetensors.h"

static bool write_tensors(const Procedure *procedure, json_t *files, const char *kind,
                          GBytes *encoded, GError **error) {
    g_autoptr(GBytes) bytes = encoded;
    return bytes && part_write(procedure, files, kind, "safetensors", bytes, error);
}

/* Features and thumbnails never change once they are in a procedure. Format 1 gave them a name
 * that is slow to check. */
static bool write_recordings(const Procedure *procedure, json_t *files, GError **error) {
    const Stored *stored = procedure->stored;
    if (procedure->recordings != stored->recordings ||
        procedure->recordings->len != stored->recording_count || stored_in_format_1(procedure))
        return write_tensors(procedure, files, "recordings",
                             recordings_encode(procedure->recordings, error), error);
    json_object_set_new(files, "recordings", json_string(stored_file(procedure, "recordings")));
    return true;
}

static bool write_parts(Procedure *procedure, json_t *files, GError **error) {
    return write_tensors(procedure, files, "model", safetensors_encode_all(procedure->model, error),
                         error) &&
           write_recordings(procedure, files, error) &&
           (!procedure->planner ||
            write_tensors(procedure, files, "planner",
                          safetensors_encode_all(procedure->planner_model, error), error)) &&
           sheets_write(procedure, files, error);
}

static json_t *marked_every_new(const Procedure *procedure) {
    json_t *names = json_array();
    for (SegmentRun run = {0}; segments_next_run(procedure->marks, &run);)
        if (json_object_get(procedure->every, run.rows->recording))
            json_array_append_new(names, json_string(run.rows->recording));
    return names;
}

/* Members that the user added stay, at the top and in a recording; a step keeps its own. */
static void keep_other_members(json_t *manifest, json_t *earlier) {
    json_object_update_missing(manifest, earlier);
    g_autoptr(json_t) by_name = json_object();
    const json_t *list = json_object_get(earlier, "recordings");
    for (size_t i = 0; i < json_array_size(list); i++)
        json_object_set(by_name, json_get_text(json_array_get(list, i), "name"),
                        json_array_get(list, i));
    list = json_object_get(manifest, "recordings");
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *recording = json_array_get(list, i);
        g_autoptr(json_t) other =
            json_copy(json_object_get(by_name, json_get_text(recording, "name")));
        for (const char *const *own = OPTIONAL_RECORDING_MEMBERS; *own; own++)
            json_object_del(other, *own);
        json_object_update_missing(recording, other);
    }
}

static json_t *states_to_json(const Procedure *procedure) {
    json_t *states = json_array();
    for (guint state = 0; state < procedure->step_of_state->len; state++) {
        int step = g_array_index(procedure->step_of_state, int, state);
        json_array_append_new(states,
                              step < 0 ? json_null()
                                       : json_integer(task_graph_step(procedure->graph, step)->id));
    }
    return states;
}

/* What users read and edit comes first. */
static json_t *manifest_new(const Procedure *procedure, json_t *files) {
    json_t *manifest = json_pack("{si sb}", "format_version", PROCEDURE_FORMAT, "reliable",
                                 procedure_reliable(procedure));
    json_object_update_new(manifest, task_graph_to_json(procedure->graph));
    json_object_set_new(manifest, "edges_confirmed", json_boolean(procedure->edges_confirmed));
    json_object_set_new(manifest, "marked_every", marked_every_new(procedure));
    json_object_update_new(
        manifest, json_pack("{sO sO? sO? so so sO? sO so}", "settings", procedure->settings,
                            "recipe", procedure->recipe, "quality", procedure->quality, "states",
                            states_to_json(procedure), "recordings", recordings_describe(procedure),
                            "planner", procedure->planner, "files", files, "written",
                            written_describe(procedure)));
    keep_other_members(manifest, procedure->stored->manifest);
    return manifest;
}

static bool check_untouched(const Procedure *procedure, GError **error) {
    return !procedure_stale(procedure) ||
           fail(error, ERROR_IO,
                "%s was edited while stepwise was working, and is left as it is; run the command "
                "again",
                procedure->folder);
}

bool procedure_save(Procedure *procedure, GError **error) {
    g_autoptr(json_t) files = json_object();
    if (!check_untouched(procedure, error) || !write_parts(procedure, files, error) ||
        !check_untouched(procedure, error))
        return false;
    g_autoptr(json_t) manifest = manifest_new(procedure, files);
    manifests_number(procedure, manifest);
    g_autofree char *manifest_path = procedure_path_new(procedure, MANIFEST_FILE);
    if (!file_write_json(manifest_path, manifest, error))
        return false;
    Stored *stored = procedure->stored;
    stored->made_folder = false;
    if (stored->manifest) /* format 1 left no copy, nor does an update that is interrupted here */
        manifests_keep(procedure, stored->manifest);
    manifests_keep(procedure, manifest);
    json_decref(stored->manifest);
    stored->manifest = g_steal_pointer(&manifest);
    json_object_clear(stored->unsaved);
    g_clear_pointer(&stored->recordings, g_ptr_array_unref);
    stored->recordings = g_ptr_array_ref(procedure->recordings);
    stored->recording_count = procedure->recordings->len;
    if (!sheets_commit(procedure, error))
        return false;
    parts_sweep(procedure);
    g_free(stored->seen);
    stored->seen = editable_files_digest_new(procedure);
    return true;
}
