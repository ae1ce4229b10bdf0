/* A planner as a procedure keeps it: a JSON object and tensors. docs/methods/planner.md lists both.
 */
#pragma once

#include "plan/corpus.h"
#include "plan/planner.h"

enum { PLANNER_VERSION = 1 };

/* "planner", "seed", "horizon" and "protocol". */
extern const Setting training_settings[];

typedef struct {
    const Corpus *corpus;
    const TaskGraph *steps; /* those of the corpus */
    const TaskGraph *graph; /* the procedure's; steps that it has too will follow its renames */
    const Settings *settings;
    Job *job;
} Training;

/* Fills the tensors, and returns the object. */
json_t *planner_train(const Training *training, Tensors *tensors, GError **error);

typedef struct {
    const Planner *kind;
    void *loaded;
    Settings *settings;
    Corpus corpus;
    TaskGraph *steps; /* under the names that they have now */
    const Tensors *tensors;
    PlanRules rules;
} Trained;

/* It borrows the tensors. Both may be damaged; the error then says only what is wrong. */
Trained *trained_open(const json_t *object, const Tensors *tensors, const TaskGraph *graph,
                      bool graph_edited, GError **error);
void trained_free(Trained *trained);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trained, trained_free)

/* Fails, saying what to do, on a horizon (0 for any) that it cannot plan for. */
bool trained_check_horizon(const Trained *trained, int horizon, GError **error);

/* The same for an observation that is not of the features that it was trained on. */
bool trained_check_observation(const Trained *trained, Observation observation, GError **error);

/* An array of from 1 to query.top Plan, the likeliest first. It checks the query, and any planner
 * may be asked with the horizon 0. This and those below may be called from several threads. */
GArray *trained_plan(const Trained *trained, PlanQuery query, GError **error);
/* The same for what is left to do. */
GArray *trained_plan_rest(const Trained *trained, RestQuery query, GError **error);
/* For a query that trained_plan answers: whether it is far likelier with its two ends swapped. */
bool trained_check_direction(const Trained *trained, PlanQuery query, bool *backwards,
                             GError **error);

/* order gets the index of each observation, from the start, 0, to the goal, count - 1. */
bool trained_walk(const Trained *trained, const Observation *observations, int count, int *order,
                  GError **error);
/* The same by score_as_published alone, with nothing to break its ties. */
bool trained_walk_as_published(const Trained *trained, const Observation *observations, int count,
                               int *order, GError **error);
