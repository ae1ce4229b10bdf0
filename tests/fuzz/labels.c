/* An input's first line is the file's extension. After a form feed comes the list of steps that
 * MS-TCN and CrossTask keep beside their labels. */
#include "harness.h"

#include "eval/steps.h"
#include "formats/segment_files.h"
#include "learn/task_graph.h"

#include <string.h>

static const char *write_files(const char *data, size_t size) {
    static const char *const names[] = {"7_a.csv", "7_a.json", "7_a.vtt", "7_a.eaf", "7_a.txt"};
    const char *text = memchr(data, '\n', size), *end = data + size;
    for (size_t i = 0; text && i < G_N_ELEMENTS(names); i++) {
        if (text - data != (ptrdiff_t)strlen(names[i] + 4) ||
            memcmp(data, names[i] + 4, text - data) != 0)
            continue;
        text++;
        const char *feed = memchr(text, '\f', end - text), *steps = feed ? feed + 1 : end;
        fuzz_file(i == 0 ? "tasks_primary.txt" : "mapping.txt", steps, end - steps);
        return fuzz_file(names[i], text, (feed ? feed : end) - text);
    }
    return NULL;
}

/* Whatever was read can be written, and then read again. */
static void expect_round_trip(const Segments *segments, const char *format) {
    SegmentFileOptions options = {.format = format};
    g_autofree char *text = segments_to_text(segments, options, NULL);
    if (!text)
        return;
    g_autoptr(Segments) again =
        segments_read(fuzz_file("again", text, strlen(text)), options, NULL);
    expect(again && again->count == segments->count);
}

static void use(const Segments *segments, size_t choice) {
    static const char *const formats[] = {"csv", "json", "vtt", "egoprocel"};
    expect_round_trip(segments, formats[choice % G_N_ELEMENTS(formats)]);
    g_autoptr(TaskGraph) graph = task_graph_from_segments(segments, NULL);
    g_autoptr(json_t) described = graph ? task_graph_to_json(graph) : NULL;
    g_autoptr(TaskGraph) acyclic = graph ? task_graph_from_json(described, "", NULL) : NULL;
    expect(!graph || acyclic);
    SegmentRun run = {0};
    if (!segments_next_run(segments, &run))
        return;
    g_autoptr(json_t) scores = steps_score_task(&(RunPair){run, run}, 1, false, NULL);
    expect(!scores || json_get_number(scores, "mof") == 100);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *path = write_files((const char *)data, size);
    if (!path)
        return 0;
    g_autoptr(GPtrArray) recordings = recordings_new();
    g_ptr_array_add(recordings, recording_new("7_a", "7_a.mp4", RECORDING_VIDEO));
    g_ptr_array_add(recordings, recording_new("day/b", "day/b.mp4", RECORDING_VIDEO));
    Job job = {0};
    SegmentFileOptions options = {
        .rate = 10, .recordings = size % 3 ? NULL : recordings, .job = &job};
    if (size % 7 == 0)
        options.text = (TextOptions){"windows-1252", size % 2 ? "start=1:frames,end=2:frames,step=3"
                                                              : "duration=end:ms,step=label"};
    GError *error = NULL;
    g_autoptr(Segments) segments = segments_read(path, options, &error);
    if (!expect_outcome(segments != NULL, &error))
        return 0;
    for (int i = 0; i < segments->count; i++) {
        Segment row = segments->rows[i];
        expect(row.start >= 0 && row.start <= row.end && isfinite(row.end));
        expect(g_utf8_validate(row.step, -1, NULL) && g_utf8_validate(row.recording, -1, NULL));
    }
    use(segments, size);
    return 0;
}
