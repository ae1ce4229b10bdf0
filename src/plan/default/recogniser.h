/* Which role an observation shows, as a start or as a goal. */
#pragma once

#include "base/job.h"
#include "plan/default/families.h"

enum { STILL, CLIP, VIEWS }; /* a glimpse of one row, and one of several */
/* A plain glimpse puts one role as far ahead as training glimpses do. */
enum { DOUBTFUL, PLAIN, CLARITIES };

typedef struct {
    Side side;
    Matrix model;     /* roles x (width + 1) */
    Matrix sharpness; /* clarities x views: what its scores are multiplied by */
} Recogniser;

/* Allocates both matrices. trace may be NULL; see math/lbfgs.h. */
bool recogniser_fit(Recogniser *recogniser, const Families *families, Side side, GArray *trace,
                    Job *job, GError **error);

/* ratios gets, for each role, its probability given the glimpse over its share of the actions.
 * With `wary`, even a plain glimpse counts as doubtful. */
void recogniser_apply(Recogniser recogniser, const Families *families, Glimpse glimpse, bool wary,
                      float *ratios);
