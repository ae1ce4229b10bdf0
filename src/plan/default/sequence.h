/* What a family does next, given what it has just done: a log-linear model of sequences.
 * Within a family of K roles, they count from 0, and K stands for the end of the recording. */
#pragma once

#include "base/job.h"
#include "plan/default/families.h"

/* A backward model reads recordings from their ends. */
typedef enum { FORWARD, BACKWARD, DIRECTIONS } Direction;

typedef struct {
    int roles;
    const float *weights; /* sequence_size(roles) of them */
} SequenceModel;

int sequence_size(int roles);

/* weights starts as zeros. trace may be NULL; see math/lbfgs.h. */
bool sequence_fit(const Families *families, int family, Direction direction, float *weights,
                  GArray *trace, Job *job, GError **error);

/* chances gets K + 1 probabilities. The history has from 1 to LIMIT_HORIZON roles. */
void sequence_next(SequenceModel model, const int *history, int length, float *chances);
