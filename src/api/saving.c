#include "api/saving.h"

#include "base/files.h"
#include "report/report.h"
#include "review/time_study.h"

static bool write_time_study(const Procedure *procedure, GError **error) {
    if (!procedure_has_cycles(procedure))
        return true;
    g_autoptr(json_t) study =
        time_study_new(procedure->graph, procedure->recordings, procedure->segments, error);
    g_autofree char *text = study ? time_study_to_csv(study) : NULL;
    g_autofree char *path = g_build_filename(procedure->folder, "time-study.csv", NULL);
    return text && file_write_text(path, text, error);
}

bool write_views(const Procedure *procedure, Job *job, GError **error) {
    return report_write(procedure, job, error) && write_time_study(procedure, error);
}

bool save_with_report(Procedure *procedure, Job *job, GError **error) {
    procedure_tell(procedure, job);
    if (!job_progress(job, NULL, 0, 0, error) || !procedure_save(procedure, error))
        return false;
    if (write_views(procedure, job, error))
        return true;
    g_prefix_error(error,
                   "%s is saved, but its report is out of date until you run `stepwise report`: ",
                   procedure->folder);
    return false;
}

void warn_of_retired_planner(const Procedure *procedure, Job *job) {
    job_warn(
        job,
        "the planner of %s knew the old steps and is retired; run `stepwise train-planner` again",
        procedure->folder);
}
