/* An input is procedure.json, in a folder whose other files are sound. */
#include "harness.h"

#include "base/files.h"
#include "base/settings.h"
#include "procedure/procedure.h"

int LLVMFuzzerInitialize(int *count, char ***arguments);

static void add_recording(Procedure *procedure, const char *name) {
    Recording *recording = recording_new(name, name, RECORDING_VIDEO);
    g_ptr_array_add(procedure->recordings, recording);
    recording->end = 2;
    recording->rate = 2;
    recording->frame_rate = 25;
    expect(matrix_alloc(&recording->features, 4, 2, NULL));
    g_array_append_val(recording->thumbnails, ((Thumbnail){1, g_bytes_new("jpeg", 4)}));
    expect(segments_add(procedure->segments, (Segment){name, 0, 1, "pour", 0.5}, NULL));
    expect(segments_add(procedure->segments, (Segment){name, 1, 2, "stir", 0.5}, NULL));
}

/* The seed names its other files by their checksums, so it is made here and not kept. */
int LLVMFuzzerInitialize(int *count G_GNUC_UNUSED, char ***arguments G_GNUC_UNUSED) {
    g_autoptr(Procedure) procedure = procedure_replace(fuzz_path("procedure"), NULL);
    expect(procedure != NULL);
    Edge edge = {task_graph_add_step(procedure->graph, "pour"), 1};
    task_graph_add_step(procedure->graph, "stir");
    g_array_append_val(procedure->graph->edges, edge);
    g_array_append_vals(procedure->step_of_state, ((int[]){0, 1, ROW_BACKGROUND}), 3);
    add_recording(procedure, "a");
    add_recording(procedure, "b");
    json_object_set_new(procedure->settings, "steps", json_integer(2));
    procedure->recipe = json_pack("{sf}", "rate", 2.0);
    procedure->quality = json_pack("{sb}", "reliable", true);
    expect(procedure_save(procedure, NULL));
    g_autofree char *seed = file_read_text(fuzz_path("procedure/procedure.json"), NULL);
    expect(seed && file_write_text(fuzz_path("corpus/seed"), seed, NULL));
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_file("procedure/procedure.json", data, size);
    GError *error = NULL;
    g_autoptr(Procedure) procedure = procedure_open(fuzz_path("procedure"), PROCEDURE_READ, &error);
    if (!expect_outcome(procedure != NULL, &error))
        return 0;
    g_autoptr(Settings) settings = settings_load(procedure->settings);
    expect(settings != NULL);
    procedure_reliable(procedure);
    for (guint i = 0; i < procedure->recordings->len; i++) {
        const Recording *recording = recordings_at(procedure->recordings, (int)i);
        int row = recording_row(recording, recording->end);
        expect(row >= 0 && row < recording->features.rows);
    }
    bool merged = false;
    procedure_rename(procedure, "pour", "stir", &merged, NULL);
    return 0;
}
