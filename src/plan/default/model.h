/* The default planner, loaded. docs/methods/planner.md has its mathematics. */
#pragma once

#include "plan/default/recogniser.h"
#include "plan/default/sequence.h"
#include "plan/planner.h"

typedef struct {
    SequenceModel sequences[DIRECTIONS];
    Matrix chain; /* K x (K + 1): the forward model after each role alone */
    int longest;  /* of its recordings, in actions */
} FamilyModel;

/* What orders observations, besides the recogniser. */
typedef struct {
    Matrix metric;            /* width x width: axes along which the next observation stays near */
    Matrix progress;          /* 1 x width: the direction in which features drift over time */
    Matrix follows, precedes; /* steps x steps: right after, and anywhere before */
} WalkModel;

typedef struct {
    Families families;
    FamilyModel *family_models;
    /* The rest is empty after training on labels alone. */
    Recogniser recogniser;
    Matrix hints[SIDES];
    WalkModel walk;
} DefaultModel;

/* search.c */
bool default_plan(const void *planner, const PlanQuery *query, GArray *plans, GError **error);
bool default_weigh(const void *planner, const PlanQuery *query, double *weight, GError **error);

/* rest.c */
bool default_plan_rest(const void *planner, const RestQuery *query, GArray *plans, GError **error);

/* walk.c */
bool walk_model_fit(const Demonstrations *shown, Tensors *tensors, GError **error);
bool walk_model_load(WalkModel *walk, const Demonstrations *shown, const Tensors *tensors,
                     GError **error);
void walk_model_clear(WalkModel *walk);
bool default_score_transitions(const void *planner, const Observation *observations, int count,
                               Matrix scores, GError **error);
bool default_score_precedence(const void *planner, const Observation *observations, int count,
                              Matrix scores, GError **error);
