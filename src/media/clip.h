/* A stretch of a recording as a silent H.264 MP4, upright, that any browser plays. */
#pragma once

#include "base/job.h"
#include "base/recording.h"

typedef enum {
    CLIP_FULL,   /* every frame, at the original size */
    CLIP_PROXY,  /* every frame, no larger than a screen needs */
    CLIP_PREVIEW /* small and quick */
} ClipQuality;

/* The clip's time zero is the recording's time `from`. A feature table, or a video that has moved,
 * is an error. It may be called from several threads, and asks the job only whether to stop. */
bool clip_write(const Recording *recording, double from, double to, ClipQuality quality,
                const char *path, Job *job, GError **error);
