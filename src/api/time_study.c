#include "api/time_study.h"

#include "base/files.h"
#include "base/limits.h"
#include "report/workbook.h"
#include "review/time_study.h"

const Setting time_study_settings[] = {
    {"time-study", SETTING_PATH, NULL, "FILE",
     "Also write each cycle's and step's time, as .xlsx or .csv"},
    {"takt", SETTING_REAL, NULL, "SECONDS", "The time that a cycle may take, for the .xlsx", 1e-3,
     LIMIT_SECONDS},
    {0},
};

static bool is_workbook(const char *path) {
    return path && path_has_extension(path, ".xlsx");
}

bool time_study_check(const Call *call, GError **error) {
    const char *path = settings_text(call->settings, "time-study");
    if (settings_given(call->settings, "takt") && !is_workbook(path))
        job_warn(call->job, "--takt shows only in a workbook; give --time-study FILE.xlsx");
    return !is_workbook(path) || workbook_available(error);
}

bool time_study_give(Call *call, const TaskGraph *graph, const GPtrArray *recordings,
                     const Segments *segments, GError **error) {
    const char *path = settings_text(call->settings, "time-study");
    if (!path && !settings_flag(call->settings, "cycles"))
        return true;
    if (recordings->len == 0)
        return fail(error, ERROR_USAGE,
                    "%s was made from labels alone, and a time study needs recordings; make one "
                    "with `stepwise learn RECORDINGS --labels FILE`",
                    call->procedure);
    json_t *study = time_study_new(graph, recordings, segments, error);
    if (!study)
        return false;
    json_object_set_new(call->json, "time_study", study);
    if (!path)
        return true;
    json_object_set_new(call->json, "time_study_file", json_text(path));
    if (is_workbook(path))
        return workbook_write(path, study, settings_real(call->settings, "takt"), error);
    g_autofree char *text = time_study_to_csv(study);
    return file_write_text(path, text, error);
}
