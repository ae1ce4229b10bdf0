/* The task graph as the recordings teach it, and the calibration by which `check` applies it. */
#pragma once

#include "model/model.h"
#include "procedure/procedure.h"
#include "review/reference.h"

Reference procedure_reference(const Procedure *procedure);

/* From the segments of the recordings that are not known to be faulty. */
bool procedure_learn_graph(Procedure *procedure, GError **error);

/* Runs the trials of review/trials.h and adds them to the model, unless it has them. */
bool procedure_store_trials(Procedure *procedure, Job *job, GError **error);
/* Allocates a copy of the stored ones, or runs them where those are out of date. */
bool procedure_trials(const Procedure *procedure, const StepModel *model, Matrix *trials, Job *job,
                      GError **error);
