/* Features cut down to a size that can be kept for every recording. Each row is reduced alone,
 * so a lone picture gets the same numbers as it would inside a video, but for its motion. */
#pragma once

#include "base/job.h"
#include "base/settings.h"
#include "base/tensors.h"

extern const Setting reduce_settings[];

/* The reduction is fitted on no more rows than this; time and memory grow with it. */
enum { REDUCE_SAMPLE_ROWS = 6144 };

/* Full features, one recording at a time, since all of them may not fit in memory. */
typedef struct {
    int count;
    bool (*read)(void *data, int index, Matrix *features, GError **error); /* thread-safe */
    void *data;
    bool has_motion; /* in its last columns; see features/motion.h */
    int cells;       /* of the backbone's grid, or 0 */
} FeatureSource;

/* Adds tensors named "reduce.*" to the model. */
bool reduce_fit(Tensors *model, FeatureSource source, const Settings *settings, Job *job,
                GError **error);
bool reduce_apply(const Tensors *model, Matrix features, Matrix *reduced, GError **error);
