#include "report/page_data.h"
#include "report/pages.h"

extern const char asset_compare_js[];

/* Each predicted step under the name of its match. One without a match is marked, since its own
 * name may be a true step's. */
static Segments *matched_new(const Segments *predicted, const json_t *matching, GError **error) {
    g_autoptr(Segments) matched = segments_new();
    for (int i = 0; i < predicted->count; i++) {
        Segment row = predicted->rows[i];
        const json_t *match = json_object_get(matching, row.step);
        g_autofree char *unmatched = g_strconcat(row.step, " (no match)", NULL);
        if (json_is_string(match))
            row.step = json_string_value(match);
        else if (match && !segment_is_background(&row))
            row.step = unmatched;
        if (!segments_add(matched, row, error))
            return NULL;
    }
    return g_steal_pointer(&matched);
}

bool compare_page_write(const char *path, const Segments *predicted, const Segments *truth,
                        const json_t *scores, GError **error) {
    g_autoptr(Segments) matched =
        matched_new(predicted, json_object_get(scores, "matching"), error);
    if (!matched)
        return false;
    g_auto(Page) page = page_begin(path, NULL);
    for (int i = 0; i < truth->count; i++)
        if (!segment_is_background(&truth->rows[i]))
            page_step(&page, truth->rows[i].step);
    json_t *pairs = json_array();
    for (SegmentRun run = {0}; segments_next_run(truth, &run);) {
        const char *name = run.rows[0].recording;
        json_t *guessed = page_timeline_of_rows(&page, name, segments_of(matched, name));
        json_array_append_new(pairs, json_pack("{so so}", "predicted", guessed, "truth",
                                               page_timeline_of_rows(&page, name, run)));
    }
    page_put(&page, "pairs", pairs);
    page_put(&page, "scores", json_deep_copy(scores));
    const char *const scripts[] = {TIMELINE_SCRIPTS, asset_compare_js, NULL};
    return page_write(&page, "Predicted against true steps", scripts, error);
}
