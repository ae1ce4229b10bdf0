/* Training for a planner that has one loss, on the steps that the demonstrations took. */
#pragma once

#include "plan/neural/batch.h"
#include "plan/neural/training.h"

/* A batch, with its observations from batcher_observations. */
typedef struct {
    Batch batch;
    BatchSteps steps;
    Node *seen;
} Examples;

typedef struct {
    NetworkKind kind;
    const char *updates_setting;
    int usual_updates, batch_size;
    float rate;
    const char *curves[MOST_CURVES];
    /* It sets a figure for each curve. */
    Node *(*loss)(const void *planner, Tape *tape, const Examples *examples, float *figures);
} Imitator;

void examples_draw(Examples *examples, Batcher *batcher, Tape *tape, int size);

bool imitator_train(const Imitator *imitator, const PlannerProblem *problem, Tensors *tensors,
                    json_t *curves, GError **error);
