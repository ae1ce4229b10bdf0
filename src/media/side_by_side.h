/* Two recordings in one MP4, playing in step. */
#pragma once

#include "base/job.h"
#include "base/recording.h"

typedef struct {
    double a, b; /* seconds; b is NAN when the moment has no partner */
} TimePair;

/* a plays at its own speed on the left. b follows the pairs, which are in a's order: smoothly
 * between neighbours, with a cut where they jump, and dimmed where there is no partner. */
bool side_by_side_write(const Recording *a, const Recording *b, const TimePair *pairs, int count,
                        const char *path, Job *job, GError **error);
