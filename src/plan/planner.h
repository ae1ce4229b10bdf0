/* A planner says which steps lead from a start to a goal, and which observation follows which. */
#pragma once

#include "base/job.h"
#include "base/json.h"
#include "base/limits.h"
#include "base/settings.h"
#include "base/tensors.h"
#include "plan/rules.h"
#include "plan/windows.h"

#include <stdint.h>

typedef struct {
    const Demonstrations *shown;
    int shortest, longest;    /* the horizons to train for; there are windows of each */
    const Settings *settings; /* "seed", and its own table's */
    Job *job;
} PlannerProblem;

/* What a planner is loaded from. All of it outlives the loaded planner. */
typedef struct {
    const Tensors *tensors;   /* from a user's disk: read them with tensors_need */
    const Settings *settings; /* as in training */
    /* As in training, but each observation is one row, its mean, and has no picture. */
    const Demonstrations *shown;
} PlannerModel;

enum { NO_STEP = -1 };

typedef struct {
    Observation start, goal;
    /* Only for a planner that takes_steps: an end is then a step, and its observation is empty. */
    int from_step, to_step; /* or NO_STEP */
    int horizon;            /* from 1 to LIMIT_HORIZON; 0 only for one that chooses_horizon */
    int top;                /* plans wanted */
    uint64_t seed;          /* for a planner that samples */
    const PlanRules *rules; /* trained_plan sets them */
} PlanQuery;

/* What is left to do, after some steps from a recording's start. */
typedef struct {
    const int *done;
    int count, top;
    double *left;           /* gets the probability that each step is still to come */
    const PlanRules *rules; /* trained_plan_rest sets them */
} RestQuery;

typedef struct {
    int horizon;
    int steps[LIMIT_HORIZON];
    double probability;
    int task; /* of the demonstrations */
} Plan;

/* `plans` is an array of Plan. Adds the plan, or adds its probability to an equal one's. */
void plans_add(GArray *plans, const Plan *plan);
/* The one with the same steps, or NULL. */
Plan *plans_find(GArray *plans, const Plan *plan);

Plan plan_of_window(const Demonstrations *shown, Window window, double probability);
/* Sorts them, the likeliest first, and drops all but the first `top`. */
void plans_keep_best(GArray *plans, int top);

/* The functions after `load` may be called from several threads. */
typedef struct {
    const char *name;
    const Setting *settings; /* names with a dot; planners may share a table; may be NULL */
    bool takes_steps, chooses_horizon; /* the first can also be trained on labels alone */
    bool knows_tasks;  /* it sets Plan.task; another's is found from the plan's steps */
    bool weighs_rules; /* its probabilities hold the rules' odds already */
    bool is_baseline;  /* its plans are given as they are, even those that break a rule */

    /* Adds its tensors, whose names must not start with "shown.". To the array `curves` it may
     * append {"name", "values": [number]}. NULL when there is nothing to train. */
    bool (*train)(const PlannerProblem *problem, Tensors *tensors, json_t *curves, GError **error);
    void *(*load)(const PlannerModel *model, GError **error);
    void (*free)(void *planner); /* may be NULL */

    /* Adds at least one plan with plans_add; the caller sorts them and keeps the top. NULL for a
     * planner that only walks. */
    bool (*plan)(const void *planner, const PlanQuery *query, GArray *plans, GError **error);
    /* The same to the end of the task; a plan may be empty. May be NULL. */
    bool (*plan_rest)(const void *planner, const RestQuery *query, GArray *plans, GError **error);
    /* How many of the recordings' windows fit the query, each by how well. May be NULL. */
    bool (*weigh)(const void *planner, const PlanQuery *query, double *weight, GError **error);
    /* Walk-through. Observation 0 is the start and observation count - 1 the goal; the rest are in
     * no order. scores is count x count, and [i][j] gets a finite score for j coming right after i.
     * The order with the highest sum wins, and nearness of features breaks ties. May be NULL. */
    bool (*score_transitions)(const void *planner, const Observation *observations, int count,
                              Matrix scores, GError **error);
    /* The table as the planner's paper has it, where the one above is ours. `eval walk` reports
     * both. May be NULL. */
    bool (*score_as_published)(const void *planner, const Observation *observations, int count,
                               Matrix scores, GError **error);
    /* Adds to our sum [i][j] for each i that comes anywhere before j. May be NULL. */
    bool (*score_precedence)(const void *planner, const Observation *observations, int count,
                             Matrix scores, GError **error);
    /* Allocates *context as one row: what it makes of a start and a goal, for the report's map.
     * May be NULL. */
    bool (*context)(const void *planner, Observation start, Observation goal, Matrix *context,
                    GError **error);
} Planner;

extern const Planner default_planner, uniform_planner, nearest_planner, table_planner,
    int_mgail_planner, ext_mgail_planner, upn_planner, ddn_planner, causal_infogan_planner;

/* Adds each planner's table of Setting, once. */
void planner_list_settings(GPtrArray *tables);
/* An unknown name is an error that lists the planners. */
const Planner *planner_named(const char *name, GError **error);
