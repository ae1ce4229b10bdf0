/* Which role an observation shows, as a start or as a goal. */
#pragma once

#include "plan/default/families.h"

enum { STILL, CLIP, VIEWS }; /* an observation of one row, and one of several */

typedef struct {
    Side side;
    Matrix model; /* roles x (width + 1) */
    Matrix
        sharpness; /* for each view, what its scores are multiplied by; format 1 has a second row */
} Recogniser;

/* Allocates both matrices. The scores are those of the step model's emissions for a lone picture,
 * fitted to the planner's own labels. */
bool recogniser_fit(Recogniser *recogniser, const Families *families, Side side, GError **error);

/* ratios gets, for each role, its probability given the observation over its share of the actions.
 */
void recogniser_apply(Recogniser recogniser, const Families *families, Observation observation,
                      float *ratios);
