/* What every neural planner is made of: a view of the features, and weights. */
#pragma once

#include "nn/layers.h"
#include "plan/neural/projection.h"
#include "plan/planner.h"

#include <math.h>

enum { SEEN_SIZE = 64 }; /* columns of an observation as a network sees it */

/* A planner's struct starts with one, so that network_free frees any of them. */
typedef struct {
    int steps;
    bool knows_steps;
    Projection sight;
    Parameters *parameters;
} Network;

typedef struct {
    size_t size; /* of the planner's struct */
    /* Declares its layers. It may read tensors that were added before training. */
    bool (*declare)(void *planner, const PlannerModel *model, GError **error);
    bool knows_no_steps; /* so its view of the features may not use them */
} NetworkKind;

/* A planner with random weights. It adds its view of the features to the tensors, and borrows it.
 */
void *network_new(const NetworkKind *kind, const PlannerProblem *problem, Tensors *tensors,
                  GError **error);
void *network_load(const NetworkKind *kind, const PlannerModel *model, GError **error);
void network_free(void *planner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Network, network_free)

/* count x SEEN_SIZE, a constant. The last observation is a goal, and the others open steps. */
Node *network_see(const Network *network, Tape *tape, const Observation *observations, int count);

/* Damaged weights can overflow, and walk-through must still get a number. */
static inline float finite_score(float score) {
    return isfinite(score) ? score : -1e30F;
}

/* A generator for each use of the seed. */
typedef enum { STREAM_WEIGHTS, STREAM_BATCHES } RandomStream;
Random network_random(const PlannerProblem *problem, RandomStream stream);
