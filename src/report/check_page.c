#include "report/examples.h"
#include "report/page_data.h"
#include "report/pages.h"

extern const char asset_check_js[];

/* How far a recording is from having each step once, in the usual order. */
static int irregularity(Page *page, SegmentRun run) {
    int expected = 0, faults = 0;
    for (const Segment *row = run.rows; row < run.rows + run.count; row++) {
        if (segment_is_background(row))
            continue;
        int step = page_step(page, row->step);
        faults += abs(step - expected);
        expected = step + 1;
    }
    return faults + abs(task_graph_size(page->procedure->graph) - expected);
}

/* Of the most regular recordings, the one nearest to the mean length. */
static const Recording *typical_recording(Page *page) {
    const GPtrArray *recordings = page->procedure->recordings;
    double mean = 0;
    for (int i = 0; i < (int)recordings->len; i++)
        mean += (recordings_at(recordings, i)->end - recordings_at(recordings, i)->start) /
                recordings->len;
    const Recording *typical = NULL;
    double least = INFINITY;
    for (int i = 0; i < (int)recordings->len; i++) {
        const Recording *recording = recordings_at(recordings, i);
        double length = recording->end - recording->start;
        double cost = irregularity(page, segments_of(page->procedure->segments, recording->name)) +
                      fabs(length - mean) / (length + mean);
        if (cost < least) {
            least = cost;
            typical = recording;
        }
    }
    return typical;
}

static json_t *deviations_new(const Page *page, const Recording *recording,
                              const json_t *findings) {
    json_t *deviations = json_deep_copy(findings);
    size_t index = 0;
    json_t *deviation = NULL;
    json_array_foreach(deviations, index, deviation) {
        double start = json_get_number(deviation, "start"), end = json_get_number(deviation, "end");
        json_object_set_new(deviation, "seen", page_stretch(page, recording, start, end));
    }
    return deviations;
}

bool check_page_write(const char *path, const Procedure *procedure, const GPtrArray *recordings,
                      const Segments *segments, const json_t *result, GError **error) {
    g_auto(Page) page = page_begin(path, procedure);
    size_t frame_bytes = PAGE_FRAME_BYTES / (recordings->len + 1);
    const Recording *typical = typical_recording(&page);
    if (typical)
        page_put(&page, "typical",
                 page_timeline(&page, typical, segments_of(procedure->segments, typical->name),
                               frame_bytes));
    const json_t *verdicts = json_object_get(result, "recordings");
    json_t *checked = json_array();
    for (size_t i = 0; i < json_array_size(verdicts); i++) {
        const json_t *verdict = json_array_get(verdicts, i);
        const char *name = json_get_text(verdict, "recording");
        const Recording *recording = recordings_at(recordings, recordings_index(recordings, name));
        json_t *timeline =
            page_timeline(&page, recording, segments_of(segments, name), frame_bytes);
        json_array_append_new(
            checked,
            json_pack("{so so so}", "recording", timeline, "deviations",
                      deviations_new(&page, recording, json_object_get(verdict, "deviations")),
                      "unsure",
                      deviations_new(&page, recording, json_object_get(verdict, "unsure"))));
    }
    page_put(&page, "checked", checked);
    page_put(&page, "reliable", json_boolean(procedure_reliable(procedure)));
    page_put(&page, "calibration", json_deep_copy(json_object_get(result, "calibration")));
    page_add_examples(&page, 1);
    const char *const scripts[] = {TIMELINE_SCRIPTS, asset_check_js, NULL};
    return page_write(&page, "Checked against the procedure", scripts, error);
}
