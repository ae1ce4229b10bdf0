/* What the page can change in a procedure. A change is a JSON object with a "kind":
 *
 *     say       "recording", and any of "withdraw": {"start", "end"}, "withdraw_mark": time,
 *               "segments": [{"start", "end", "step"}], "marks": [{"time", "step"}], in that order
 *     add       "name"
 *     rename    "step", "name"; onto another step's name or background, it merges the two
 *     split     "step", "recording", "time"
 *     describe  "step", "members": any of a step's in procedure.json but its id and name
 *     rule      "step", "before", "holds"
 *
 * Rows name their steps, and elsewhere a step is its id. */
#pragma once

#include "procedure/procedure.h"

/* After a failure the procedure is only good for freeing. */
bool change_apply(Procedure *procedure, json_t *change, GError **error);

/* Whether the model can learn from it. */
bool change_teaches(const json_t *change, const Procedure *before, const Procedure *after);
