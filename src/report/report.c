#include "report/report.h"

#include "base/repetitions.h"
#include "report/examples.h"
#include "report/page_data.h"
#include "review/time_study.h"

extern const char asset_chart_js[], asset_graph_layout_js[], asset_graph_js[], asset_paths_js[],
    asset_step_cards_js[], asset_recordings_js[], asset_quality_js[], asset_planner_js[],
    asset_time_study_js[], asset_loops_js[], asset_report_js[];

static const char *const SCRIPTS[] = {
    TIMELINE_SCRIPTS,
    asset_chart_js,
    asset_graph_layout_js,
    asset_graph_js,
    asset_paths_js,
    asset_step_cards_js,
    asset_recordings_js,
    asset_quality_js,
    asset_planner_js,
    asset_time_study_js,
    asset_loops_js,
    asset_report_js,
    NULL,
};

/* A card has two rows of pictures, or one where there are many cards. */
enum { PICTURES_IN_ROW = 3, MANY_STEPS = 24 };

/* Every recording, and then those that only the segments name, as when made from labels alone. */
static json_t *timelines_new(Page *page) {
    const GPtrArray *recordings = page->procedure->recordings;
    const Segments *segments = page->procedure->segments;
    json_t *timelines = json_array();
    for (int i = 0; i < (int)recordings->len; i++) {
        const Recording *recording = recordings_at(recordings, i);
        json_array_append_new(timelines,
                              page_timeline(page, recording, segments_of(segments, recording->name),
                                            PAGE_FRAME_BYTES / recordings->len));
    }
    for (SegmentRun run = {0}; segments_next_run(segments, &run);)
        if (!page_recording(page, run.rows[0].recording))
            json_array_append_new(timelines,
                                  page_timeline_of_rows(page, run.rows[0].recording, run));
    return timelines;
}

static json_t *planner_summary_new(const json_t *planner) {
    if (!planner)
        return NULL;
    return json_pack("{sO? sO? sO?}", "name", json_object_get(planner, "name"), "curves",
                     json_object_get(planner, "curves"), "contexts",
                     json_object_get(planner, "contexts"));
}

static bool add_time_study(Page *page, GError **error) {
    const Procedure *procedure = page->procedure;
    if (!procedure_has_cycles(procedure))
        return true;
    json_t *study =
        time_study_new(procedure->graph, procedure->recordings, procedure->segments, error);
    page_put(page, "time_study", study);
    return study != NULL;
}

char *report_path_new(const Procedure *procedure) {
    return g_build_filename(procedure->folder, "report.html", NULL);
}

bool report_write(const Procedure *procedure, Job *job, GError **error) {
    if (!job_progress(job, NULL, 0, 0, error))
        return false;
    g_autofree char *path = report_path_new(procedure);
    g_auto(Page) page = page_begin(path, procedure);
    page_put(&page, "recordings", timelines_new(&page));
    page_add_examples(&page, PICTURES_IN_ROW * (json_array_size(page.steps) > MANY_STEPS ? 1 : 2));
    page_put(&page, "loop_counts", loop_counts_to_json(procedure->graph, procedure->segments));
    page_put(&page, "quality", json_incref(procedure->quality));
    page_put(&page, "planner", planner_summary_new(procedure->planner));
    page_put(&page, "settings", json_incref(procedure->settings));
    page_put(&page, "recipe", json_incref(procedure->recipe));
    if (!add_time_study(&page, error))
        return false;
    g_autofree char *folder = g_canonicalize_filename(procedure->folder, NULL);
    g_autofree char *title = g_path_get_basename(folder);
    return page_write(&page, title, SCRIPTS, error);
}
