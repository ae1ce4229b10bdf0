/* Saving a procedure together with its page. */
#pragma once

#include "base/job.h"
#include "procedure/procedure.h"

/* The files that only show a procedure: its report, and the time study of its cycles. */
bool write_views(const Procedure *procedure, Job *job, GError **error);

bool save_with_report(Procedure *procedure, Job *job, GError **error);

/* For a procedure that was saved without the planner that it had. */
void warn_of_retired_planner(const Procedure *procedure, Job *job);
