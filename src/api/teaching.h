/* What `learn` and `relearn` share. */
#pragma once

#include "api/call.h"
#include "procedure/user_labels.h"

/* "labels", "marks" and "outline". */
extern const Setting teaching_settings[];
Labels teaching_labels(const Call *call);

/* Saves what was learned, passes on its warnings, and makes the result. */
bool teaching_finish(Call *call, Procedure *procedure, bool had_planner, GError **error);
