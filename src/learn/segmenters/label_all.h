/* For a segmenter that treats its own recordings as it treats new ones. */
#pragma once

#include "learn/segmenter.h"

/* Fills each labelling with the segmenter's `apply`, on the job's threads. */
bool label_all(const Segmenter *segmenter, const SegmentProblem *problem, const Tensors *model,
               Labelling *labellings, GError **error);
