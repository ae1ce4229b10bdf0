#include "procedure/stored.h"

#include "base/files.h"
#include "formats/segment_files.h"
#include "nn/safetensors.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static bool write_tensors(const Procedure *procedure, json_t *files, const char *kind,
                          GBytes *encoded, GError **error) {
    g_autoptr(GBytes) bytes = encoded;
    return bytes && part_write(procedure, files, kind, "safetensors", bytes, error);
}

static bool write_parts(const Procedure *procedure, json_t *files, GError **error) {
    char *text = segments_to_text(procedure->segments, (SegmentFileOptions){0}, error);
    if (!text)
        return false;
    g_autoptr(GBytes) segments = g_bytes_new_take(text, strlen(text));
    return write_tensors(procedure, files, "model", safetensors_encode_all(procedure->model, error),
                         error) &&
           write_tensors(procedure, files, "recordings",
                         recordings_encode(procedure->recordings, error), error) &&
           (!procedure->planner ||
            write_tensors(procedure, files, "planner",
                          safetensors_encode_all(procedure->planner_model, error), error)) &&
           part_write(procedure, files, "segments", "csv", segments, error);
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
    json_object_update_new(
        manifest, json_pack("{sO sO? sO? so so sO? sO so}", "settings", procedure->settings,
                            "recipe", procedure->recipe, "quality", procedure->quality, "states",
                            states_to_json(procedure), "recordings", recordings_describe(procedure),
                            "planner", procedure->planner, "files", files, "written",
                            edits_describe(procedure)));
    return manifest;
}

static bool check_untouched(const Procedure *procedure, GError **error) {
    g_autofree char *now = editable_files_digest_new(procedure);
    return g_strcmp0(now, procedure->stored->seen) == 0 ||
           fail(error, ERROR_IO,
                "%s was edited while stepwise was working, and is left as it is; run the command "
                "again",
                procedure->folder);
}

bool procedure_save(Procedure *procedure, GError **error) {
    g_autoptr(json_t) files = json_object();
    if (!write_parts(procedure, files, error) || !check_untouched(procedure, error))
        return false;
    g_autoptr(json_t) manifest = manifest_new(procedure, files);
    g_autofree char *manifest_path = procedure_path_new(procedure, MANIFEST_FILE);
    if (!file_write_json(manifest_path, manifest, error))
        return false;
    procedure->stored->made_folder = false;

    g_autofree char *pending = procedure_path_new(procedure, json_get_text(files, "segments"));
    g_autofree char *segments_path = procedure_path_new(procedure, SEGMENTS_FILE);
    if (rename(pending, segments_path) != 0)
        return fail(error, ERROR_IO, "cannot replace %s: %s; the new segments are in %s",
                    segments_path, g_strerror(errno), pending);
    parts_sweep(procedure, files);
    g_free(procedure->stored->seen);
    procedure->stored->seen = editable_files_digest_new(procedure);
    return true;
}
