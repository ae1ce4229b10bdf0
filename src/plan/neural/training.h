/* The loop that trains a neural planner, and the curves that it leaves for the report. */
#pragma once

#include "nn/adam.h"
#include "nn/tape.h"
#include "plan/planner.h"

/* A set of weights in training: record a loss on the tape, then take a step. */
typedef struct {
    Tape *tape;
    Adam *adam;
    float first_rate;
} Learner;

/* The parameters must be initialised. */
bool learner_init(Learner *learner, Parameters *parameters, float rate, GError **error);
void learner_clear(Learner *learner);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Learner, learner_clear)

/* done is the share of training that is over; the rate falls to 0 with it. */
bool learner_step(Learner *learner, Node *loss, float done, GError **error);

enum { MOST_CURVES = 8 };
#define TRAINING_STAGE "Training the planner"

typedef struct {
    const char *stage;
    int updates;
    const char *curves[MOST_CURVES]; /* the figures to record; those without a name are not */
    /* One update. It sets a figure for each curve. */
    bool (*update)(void *data, float done, float *figures, GError **error);
    void *data;
} Schedule;

/* Appends {"name", "values"} to curves for each figure. */
bool schedule_run(const Schedule *schedule, Job *job, json_t *curves, GError **error);

/* The setting of that name when it is given. Otherwise `usual` for a few hundred actions, and
 * more for more. */
int updates_wanted(const PlannerProblem *problem, const char *setting, int usual);

#define UPDATES_SETTING(name)                                                                      \
    { name, SETTING_INT, NULL, "N", "Batches to train on; follows the data if not given", 1, 1e7 }

/* A 1 x 1 node's value, once tape_backward has succeeded; 0 for a loss that was left out. */
static inline float loss_value(const Node *loss) {
    return loss ? loss->value.data[0] : 0;
}
