/* A procedure's report.html: one page that needs nothing but itself. */
#pragma once

#include "base/job.h"
#include "procedure/procedure.h"

/* Writes it into the procedure's folder. */
bool report_write(const Procedure *procedure, Job *job, GError **error);
char *report_path_new(const Procedure *procedure);
