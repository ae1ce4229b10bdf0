/* The step and the progress at every original frame. */
#pragma once

#include "api/outputs.h"
#include "procedure/procedure.h"

/* Writes CSV or JSON. Without a file, the result's JSON gets them too, as "frames". */
bool per_frame_write(Output output, Call *call, const Procedure *procedure,
                     const GPtrArray *recordings, const Segments *segments, GError **error);
