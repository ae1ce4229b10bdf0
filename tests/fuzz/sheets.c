/* An input is a procedure's four sheets as a user left them, with form feeds between them. */
#include "sample.h"

#include "procedure/constraining.h"

static const char *const SHEETS[] = {"procedure/segments.csv", "procedure/marks.csv",
                                     "procedure/transcripts.csv", "procedure/outline.csv"};

int LLVMFuzzerInitialize(int *count G_GNUC_UNUSED, char ***arguments G_GNUC_UNUSED) {
    save_sample();
    g_autoptr(GString) seed = g_string_new("");
    for (WordKind kind = 0; kind < WORD_KINDS; kind++) {
        g_autofree char *text = file_read_text(fuzz_path(SHEETS[kind]), NULL);
        expect(text != NULL);
        g_string_append_printf(seed, "%s\f", text);
    }
    expect(file_write_text(fuzz_path("corpus/seed"), seed->str, NULL));
    return 0;
}

static void expect_within_steps(const Constraints *constraints, int rows, int steps) {
    for (guint i = 0; constraints->marks && i < constraints->marks->len; i++) {
        const Mark *mark = &g_array_index(constraints->marks, Mark, i);
        expect(mark->row < rows && mark->row > (i ? mark[-1].row : -1));
        expect(mark->step >= ROW_BACKGROUND && mark->step < steps);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const uint8_t *end = data + size;
    for (WordKind kind = 0; kind < WORD_KINDS; kind++) {
        const uint8_t *feed = memchr(data, '\f', end - data);
        fuzz_file(SHEETS[kind], data, (feed ? feed : end) - data);
        data = feed ? feed + 1 : end;
    }
    GError *error = NULL;
    g_autoptr(Procedure) procedure = procedure_open(fuzz_path("procedure"), PROCEDURE_READ, &error);
    if (!expect_outcome(procedure != NULL, &error))
        return 0;
    g_auto(ConstraintList) list = {0};
    expect(procedure_constraints(procedure, &list, &(Job){0}, NULL));
    for (int i = 0; i < list.count; i++)
        expect_within_steps(&list.each[i], recordings_at(procedure->recordings, i)->features.rows,
                            task_graph_size(procedure->graph));
    procedure_rename(procedure, "pour", "stir", &(bool){false}, NULL);
    return 0;
}
