/* Scores of predicted segments against true ones, in per cent. docs/evaluation.md defines them. */
#pragma once

#include "base/segments.h"

/* One recording's rows on both sides. The predicted may have none. */
typedef struct {
    SegmentRun predicted, truth;
} RunPair;

/* One matching serves all recordings; by_name takes equal names in its place.
 * {"mof", "miou", "f1_10", "f1_25", "f1_50", "steps": [{"name", "predicted", "seconds", "iou"}],
 *  "matching": {predicted step: true step or null}} */
json_t *steps_score_task(const RunPair *pairs, int count, bool by_name, GError **error);

/* EgoProceL's way: each recording is matched alone, and classes without a partner do not count.
 * The matched classes of a recording are averaged, or with pooled their seconds are added up.
 * {"precision", "recall", "f1", "iou"} */
json_t *steps_score_each(const RunPair *pairs, int count, bool pooled, GError **error);
