/* Which role an observation shows, as a start or as a goal. */
#pragma once

#include "base/job.h"
#include "plan/default/families.h"

enum { STILL, CLIP, VIEWS }; /* an observation of one row, and one of several */

/* What speaks for a role: the observation's mean, how it changes, and how much its outer edge is
 * like the roles that come next to this one. */
enum { LEVEL, TREND, NEIGHBOUR, CUES };

/* The step model's emissions for a lone picture, fitted to the planner's own labels. Format 1 has
 * only the levels, with no centre. */
typedef struct {
    const Families *families;
    Matrix centre;
    Matrix levels[SIDES], trends[SIDES]; /* roles x (width + 1) */
    float weights[SIDES][VIEWS][CUES];
} Recogniser;

/* Adds its tensors. */
bool recogniser_fit(const Families *families, Tensors *tensors, Job *job, GError **error);
/* It borrows both. */
bool recogniser_load(Recogniser *recogniser, const Families *families, const Tensors *tensors,
                     GError **error);

/* ratios gets, for each role, its probability given the observation over its share of the actions.
 */
void recogniser_apply(const Recogniser *recogniser, Side side, Observation observation,
                      float *ratios);

/* For fitting it, in recogniser_fit.c. */

enum { FOLDS = 4, NO_FOLD = -1 };
static inline int action_fold(const Action *action) {
    return action->recording % FOLDS;
}

/* The rows that the emissions score. Each gets the observation's width. */
void recogniser_level(Matrix centre, Side side, Observation observation, float *level);
void recogniser_trend(Observation observation, float *trend);
/* cues gets CUES x roles. The neighbours are counted outside the fold. */
void recogniser_cues(const Recogniser *recogniser, Side side, Observation observation, int fold,
                     Matrix cues);
/* chances gets each role's probability. */
void recogniser_chances(const Families *families, const float *weights, Matrix cues,
                        float *chances);

typedef struct {
    char text[64];
} TensorName;

TensorName side_tensor(Side side, const char *part);
extern const char CENTRE_TENSOR[];
