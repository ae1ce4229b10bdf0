#include "api/teaching.h"

#include "api/saving.h"
#include "base/repetitions.h"
#include "procedure/rules.h"
#include "review/time_study.h"

const Setting teaching_settings[] = {
    {"labels", SETTING_PATH, NULL, "FILE",
     "Your segments, chapters, marks or transcripts, for some recordings or all"},
    {"marks", SETTING_TEXT, "some", "every|some",
     "Whether every segment of a marked recording has a mark"},
    {"outline", SETTING_PATH, NULL, "FILE", "The steps in their usual order, one on each line"},
    {0},
};

Labels teaching_labels(const Call *call) {
    const Settings *settings = call->settings;
    return (Labels){settings_text(settings, "labels"), settings_text(settings, "outline"),
                    settings_given(settings, "marks") ? settings_text(settings, "marks") : NULL,
                    text_options_from(settings)};
}

static json_t *result_new(const Procedure *procedure, GError **error) {
    g_autoptr(json_t) study =
        time_study_new(procedure->graph, procedure->recordings, procedure->segments, error);
    if (!study)
        return NULL;
    json_t *result = task_graph_to_json(procedure->graph);
    for (int i = 0; i < task_graph_size(procedure->graph); i++)
        json_object_set(
            json_array_get(json_object_get(result, "steps"), i), "time",
            json_object_get(json_array_get(json_object_get(study, "steps"), i), "time"));
    json_object_update_new(
        result, json_pack("{si sb sO}", "recordings", (int)procedure->recordings->len, "reliable",
                          procedure_reliable(procedure), "quality", procedure->quality));
    json_object_set_new(result, "loop_counts",
                        loop_counts_to_json(procedure->graph, procedure->segments));
    if (procedure_has_cycles(procedure))
        json_object_set(result, "time_study", study);
    return result;
}

bool teaching_finish(Call *call, Procedure *procedure, bool had_planner, GError **error) {
    if (!procedure_store_trials(procedure, call->job, error) ||
        !save_with_report(procedure, call->job, error))
        return false;
    const json_t *warnings = json_object_get(procedure->quality, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++)
        job_warn(call->job, "%s", json_string_value(json_array_get(warnings, i)));
    if (had_planner && !procedure->planner)
        warn_of_retired_planner(procedure, call->job);
    call->json = result_new(procedure, error);
    return call->json != NULL;
}
