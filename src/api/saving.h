/* Saving a procedure together with its page. */
#pragma once

#include "base/job.h"
#include "procedure/procedure.h"

bool save_with_report(Procedure *procedure, Job *job, GError **error);
