#include "api/saving.h"

#include "report/report.h"

bool save_with_report(Procedure *procedure, Job *job, GError **error) {
    if (!job_progress(job, NULL, 0, 0, error) || !procedure_save(procedure, error))
        return false;
    if (report_write(procedure, job, error))
        return true;
    g_prefix_error(error,
                   "%s is saved, but its report is out of date until you run `stepwise report`: ",
                   procedure->folder);
    return false;
}
