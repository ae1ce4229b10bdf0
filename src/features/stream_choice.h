/* Which of the streams that recordings have are used. */
#pragma once

#include "base/job.h"
#include "base/recording.h"
#include "base/settings.h"

/* The names of the recordings' streams that "streams" and "camera" choose, or of all; cameras come
 * first. The array owns them. `known` has a procedure's, which may be chosen too; or it is NULL. */
GPtrArray *stream_names_new(const GPtrArray *recordings, const Settings *settings,
                            const GPtrArray *known, GError **error);

/* "wrist" also means "observation.images.wrist". */
bool stream_is_called(const char *stream, const char *wanted);
/* Whether a recording has frames in the stream of that name. */
bool stream_is_camera(const GPtrArray *recordings, const char *name);
