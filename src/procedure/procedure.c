#include "procedure/stored.h"

char *procedure_path_new(const Procedure *procedure, const char *name) {
    return g_build_filename(procedure->folder, name, NULL);
}

bool procedure_exists(const char *folder) {
    g_autofree char *path = g_build_filename(folder, MANIFEST_FILE, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

char *procedure_owning_new(const char *path) {
    g_autofree char *real = realpath(path, NULL);
    g_autofree char *folder = g_path_get_dirname(real ? real : path);
    g_autofree char *name = g_path_get_basename(real ? real : path);
    return (is_part_name(name) || g_strv_contains(EDITABLE_FILES, name)) && procedure_exists(folder)
               ? g_steal_pointer(&folder)
               : NULL;
}

const char *stored_file(const Procedure *procedure, const char *kind) {
    return json_get_text(json_object_get(procedure->stored->manifest, "files"), kind);
}

json_t *stored_written(const Procedure *procedure, const char *member) {
    return json_object_get(json_object_get(procedure->stored->manifest, "written"), member);
}

bool stored_in_format_1(const Procedure *procedure) {
    return json_get_number(procedure->stored->manifest, "format_version") == 1;
}

static Stored *stored_new(void) {
    Stored *stored = g_new(Stored, 1);
    *stored = (Stored){.lock = -1,
                       .former = json_object(),
                       .labels = json_array(),
                       .unsaved = json_object(),
                       .remarks = json_array()};
    for (WordKind kind = 0; kind < WORD_KINDS; kind++)
        stored->sheets[kind] = (Sheet){json_array(), json_array()};
    return stored;
}

static void stored_free(Stored *stored) {
    g_free(stored->seen);
    json_decref(stored->manifest);
    json_decref(stored->former);
    json_decref(stored->labels);
    json_decref(stored->unsaved);
    json_decref(stored->remarks);
    for (WordKind kind = 0; kind < WORD_KINDS; kind++) {
        json_decref(stored->sheets[kind].versions);
        json_decref(stored->sheets[kind].headings);
    }
    g_clear_pointer(&stored->recordings, g_ptr_array_unref);
    g_free(stored);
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
        .marks = segments_new(),
        .transcripts = segments_new(),
        .outline = segments_new(),
        .every = json_object(),
        .model = tensors_new(),
        .planner_model = tensors_new(),
        .stored = stored_new(),
    };
    return procedure;
}

Procedure *procedure_replace(const char *folder, GError **error) {
    g_autoptr(Procedure) procedure = procedure_new(folder);
    if (!procedure_lock(procedure, error))
        return NULL;
    procedure->stored->seen = editable_files_digest_new(procedure);
    return g_steal_pointer(&procedure);
}

Procedure *procedure_renew(Procedure *old) {
    Procedure *procedure = procedure_new(old->folder);
    procedure->stored->lock = old->stored->lock;
    old->stored->lock = -1;
    procedure->stored->seen = g_strdup(old->stored->seen);
    procedure->stored->manifest = json_incref(old->stored->manifest);
    return procedure;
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
    procedure_unlock(procedure);
    stored_free(procedure->stored);
    g_free(procedure->folder);
    json_decref(procedure->settings);
    json_decref(procedure->recipe);
    task_graph_free(procedure->graph);
    g_array_unref(procedure->step_of_state);
    g_clear_pointer(&procedure->recordings, g_ptr_array_unref);
    segments_free(procedure->segments);
    segments_free(procedure->marks);
    segments_free(procedure->transcripts);
    segments_free(procedure->outline);
    json_decref(procedure->every);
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
