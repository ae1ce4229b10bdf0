/* Whether steps deserve trust, judged from the looks of held-out recordings alone. */
#pragma once

#include "learn/segmenter.h"

/* Works on the labellings of any segmenter. Returns
 *     {"reliable": bool, "accuracy": 0 to 1, "chance": 0 to 1, "follows_cameras": bool,
 *      "outliers": [recording], "label_next": recording or null, "warnings": [sentence]}
 * names has one name for each recording. */
json_t *assess_steps(const SegmentProblem *problem, const Labelling *labellings,
                     const char *const *names, GError **error);

/* A copy of an earlier assessment, in which no recording with the user's word is an outlier or the
 * next to label. */
json_t *assess_carry_over(const json_t *earlier, const SegmentProblem *problem,
                          const char *const *names);
