/* An input is a file of labels, and also an outline. */
#include "harness.h"

#include "formats/words.h"

static void expect_sound(const Segments *rows, WordKind kind) {
    for (int i = 0; i < rows->count; i++) {
        Segment row = rows->rows[i];
        expect(row.start >= 0 && row.start <= row.end && isfinite(row.end));
        expect(*row.step && g_utf8_validate(row.step, -1, NULL));
    }
    g_autofree char *text = sheet_text_new(rows, kind, NULL);
    g_autoptr(Segments) again =
        sheet_read(fuzz_file("again.csv", text, strlen(text)), kind, NULL, NULL);
    expect(again && again->count <= rows->count);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *path = fuzz_file(size % 4 ? "words.csv" : "words.txt", data, size);
    g_autoptr(GPtrArray) recordings = recordings_new();
    for (const char *const *name = (const char *[]){"a", "b", NULL}; *name; name++) {
        Recording *recording = recording_new(*name, *name, RECORDING_TABLE);
        recording->end = recording->rate = 2;
        g_ptr_array_add(recordings, recording);
    }
    GError *error = NULL;
    g_auto(Words) words = words_new();
    SegmentFileOptions options = {.recordings = recordings, .job = &(Job){0}};
    bool read = expect_outcome(words_read(&words, path, options, &error), &error);
    for (WordKind kind = 0; read && kind < WORD_OUTLINE; kind++)
        expect_sound(words.rows[kind], kind);
    g_autoptr(Segments) outline = outline_read(path, (TextOptions){0}, NULL, &error);
    if (expect_outcome(outline != NULL, &error))
        expect_sound(outline, WORD_OUTLINE);
    return 0;
}
