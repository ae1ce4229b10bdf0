/* A small, sound procedure in fuzz_path("procedure"). It names its files by their checksums, so it
 * is made when a target starts, and not kept. */
#pragma once

#include "harness.h"

#include "base/files.h"
#include "procedure/procedure.h"

int LLVMFuzzerInitialize(int *count, char ***arguments);

static inline void add_recording(Procedure *procedure, const char *name) {
    Recording *recording = recording_new(name, name, RECORDING_VIDEO);
    g_ptr_array_add(procedure->recordings, recording);
    recording->end = 2;
    recording->rate = 2;
    recording->frame_rate = 25;
    expect(matrix_alloc(&recording->features, 4, 2, NULL));
    g_array_append_val(recording->thumbnails, ((Thumbnail){1, g_bytes_new("jpeg", 4)}));
    expect(segments_add(procedure->segments, (Segment){name, 0, 1, "pour", 0.5}, NULL));
    expect(segments_add(procedure->segments, (Segment){name, 1, 2, "stir", 0.5}, NULL));
    expect(segments_add(procedure->marks, (Segment){name, 1.5, 1.5, "stir", NAN}, NULL));
    expect(segments_add(procedure->transcripts, (Segment){name, 0, 0, "stir", NAN}, NULL));
}

static inline void save_sample(void) {
    g_autoptr(Procedure) procedure = procedure_replace(fuzz_path("procedure"), NULL);
    expect(procedure != NULL);
    Edge edge = {task_graph_add_step(procedure->graph, "pour"), 1};
    task_graph_add_step(procedure->graph, "stir");
    g_array_append_val(procedure->graph->edges, edge);
    g_array_append_vals(procedure->step_of_state, ((int[]){0, 1, ROW_BACKGROUND}), 3);
    expect(segments_add(procedure->outline, (Segment){"outline", 0, 0, "pour", NAN}, NULL));
    add_recording(procedure, "a");
    add_recording(procedure, "b");
    json_object_set_new(procedure->settings, "steps", json_integer(2));
    procedure->recipe = json_pack("{sf}", "rate", 2.0);
    procedure->quality = json_pack("{sb}", "reliable", true);
    expect(procedure_save(procedure, NULL));
}
