/* An input is procedure.json, in a folder whose other files are sound. */
#include "sample.h"

#include "base/settings.h"

int LLVMFuzzerInitialize(int *count G_GNUC_UNUSED, char ***arguments G_GNUC_UNUSED) {
    save_sample();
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
