/* From a model's states to a procedure's steps and segments. */
#pragma once

#include "learn/learn.h"
#include "procedure/user_labels.h"

/* Gives a new procedure its steps, segments, graph and quality. previous may be NULL.
 * The labellings are left holding steps in place of states. */
bool procedure_adopt(Procedure *procedure, Learned *learned, const UserLabels *labels,
                     const Procedure *previous, Job *job, GError **error);
