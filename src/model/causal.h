/* The view and the emissions for a recording that is still going on. A cell knows only the past,
 * so its scene is a running estimate and its context trails it. */
#pragma once

#include "model/model.h"

enum { FORWARDS, BACKWARDS, DIRECTIONS };

/* A step is a chain of phases, in each direction. It borrows the step model. */
typedef struct {
    const StepModel *model;
    int cell_rows, phases;
    float length;        /* cells in a step of average length */
    float *lengths;      /* for each label: the cells in its usual segment; 0 when it has none */
    Matrix offsets;      /* states x axes: what each adds to the scene */
    Emissions emissions; /* a row for each state */
    Matrix precision;
    float separation; /* of the usual state */
} CausalModel;

/* The phases count in the order in which they are seen. Background is the state after all these. */
static inline int causal_state(const CausalModel *causal, int direction, int step, int phase) {
    return (direction * causal->model->steps + step) * causal->phases + phase;
}

static inline int causal_background(const CausalModel *causal) {
    return causal_state(causal, DIRECTIONS, 0, 0);
}

bool causal_model_fit(CausalModel *causal, const StepModel *model, const Matrix *features,
                      const Labelling *labellings, int count, GError **error);
void causal_model_clear(CausalModel *causal);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CausalModel, causal_model_clear)

/* What is remembered of the cells so far. */
typedef struct {
    const CausalModel *causal;
    float *scene, *near, *wide; /* along the axes */
    float weight;               /* the cells that the scene stands on */
    float *values;              /* of the latest cell; view_width */
} CausalView;

CausalView causal_view_of(const CausalModel *causal);
void causal_view_clear(CausalView *view);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CausalView, causal_view_clear)

/* Fills `values` for a cell that lies there along the axes, and is expected to lie `offset` from
 * its scene. It teaches the scene by that weight. */
void causal_view_add(CausalView *view, const float *along, const float *offset, float weight);
