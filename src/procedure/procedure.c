#include "procedure/stored.h"

char *procedure_path_new(const Procedure *procedure, const char *name) {
    return g_build_filename(procedure->folder, name, NULL);
}

bool procedure_exists(const char *folder) {
    g_autofree char *path = g_build_filename(folder, MANIFEST_FILE, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

Procedure *procedure_new(const char *folder) {
    Procedure *procedure = g_new(Procedure, 1);
    *procedure = (Procedure){
        .folder = g_strdup(folder),
        .settings = json_object(),
        .graph = task_graph_new(),
        .step_of_state = g_array_new(false, true, sizeof(int)),
        .recordings = recordings_new(),
        .segments = segments_new(),
        .model = tensors_new(),
        .planner_model = tensors_new(),
        .stored = g_new0(Stored, 1),
    };
    procedure->stored->lock = -1;
    return procedure;
}

Procedure *procedure_replace(const char *folder, GError **error) {
    g_autoptr(Procedure) procedure = procedure_new(folder);
    return folder_lock(procedure, error) ? g_steal_pointer(&procedure) : NULL;
}

Procedure *procedure_create(const char *folder, GError **error) {
    static const char *const replaced[] = {MANIFEST_FILE, SEGMENTS_FILE, REPORT_FILE};
    g_autoptr(Procedure) procedure = procedure_replace(folder, error);
    for (size_t i = 0; procedure && i < G_N_ELEMENTS(replaced); i++) {
        g_autofree char *path = procedure_path_new(procedure, replaced[i]);
        if (g_file_test(path, G_FILE_TEST_EXISTS)) {
            g_set_error(error, STEPWISE_ERROR, ERROR_USAGE,
                        "%s is there already and would be replaced; move it, or choose another "
                        "folder",
                        path);
            return NULL;
        }
    }
    return g_steal_pointer(&procedure);
}

void procedure_free(Procedure *procedure) {
    if (!procedure)
        return;
    folder_unlock(procedure);
    g_free(procedure->stored->seen);
    json_decref(procedure->stored->written);
    g_free(procedure->stored);
    g_free(procedure->folder);
    json_decref(procedure->settings);
    json_decref(procedure->recipe);
    task_graph_free(procedure->graph);
    g_array_unref(procedure->step_of_state);
    g_clear_pointer(&procedure->recordings, g_ptr_array_unref);
    segments_free(procedure->segments);
    tensors_free(procedure->model);
    json_decref(procedure->quality);
    json_decref(procedure->planner);
    tensors_free(procedure->planner_model);
    g_free(procedure);
}

bool procedure_reliable(const Procedure *procedure) {
    return !json_is_false(json_object_get(procedure->quality, "reliable"));
}

bool procedure_has_cycles(const Procedure *procedure) {
    return json_is_true(json_object_get(procedure->settings, "cycles"));
}

bool procedure_need_model(const Procedure *procedure, GError **error) {
    return procedure->step_of_state->len > 0 ||
           fail(error, ERROR_USAGE,
                "%s was made from labels, and has not learned to find its steps; run `stepwise "
                "learn RECORDINGS -o %s` first",
                procedure->folder, procedure->folder);
}
