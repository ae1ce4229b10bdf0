/* Int-MGAIL and Ext-MGAIL (Bi, Luo and Xu, ICCV 2021). See docs/methods/mgail.md. */
#pragma once

#include "plan/neural/mgail/context.h"
#include "plan/neural/mgail/pictures.h"
#include "plan/neural/mgail/transition.h"

typedef struct {
    Network network;
    bool exterior, has_context;
    float nearness;
    PictureNorm pictures;
    ContextVae vae;
    Linear cue;
    InteriorCell cell; /* or the next, when exterior */
    ExteriorModel model;
    Policy policy;
    Linear estimator; /* Algorithm 1's phi: from what is seen to a state */
} Mgail;

extern const NetworkKind interior_mgail, exterior_mgail;
extern const Setting mgail_settings[];

/* What the transition model is told on its way to a state from which `left` steps remain. */
Node *mgail_cue(const Mgail *mgail, Tape *tape, Node *contexts, int left);
/* T(s' | s, a, z). Int-MGAIL's has no log_variance. */
Gaussian mgail_advance(const Mgail *mgail, Tape *tape, Node *states, Node *steps, Node *cue);
/* The same for states that share one context, whose row is given. */
Gaussian mgail_advance_all(const Mgail *mgail, Tape *tape, Node *states, Node *steps, Node *context,
                           int left);
/* The first state, which follows a state and a step of zeros. */
Gaussian mgail_begin(const Mgail *mgail, Tape *tape, Node *contexts, int horizon);

/* The posterior's mean, one row. */
Node *mgail_context(const Mgail *mgail, Tape *tape, Observation start, Observation goal,
                    GError **error);

/* learning.c */
bool mgail_train(const NetworkKind *kind, const PlannerProblem *problem, Tensors *tensors,
                 json_t *curves, GError **error);
/* walk_through.c */
bool mgail_score_transitions(const void *planner, const Observation *observations, int count,
                             Matrix scores, GError **error);
bool mgail_score_as_published(const void *planner, const Observation *observations, int count,
                              Matrix scores, GError **error);
