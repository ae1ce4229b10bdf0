/* The step model, which every command asks which step a moment is: a hidden semi-Markov model over
 * the cells of a view. docs/methods/model.md explains it. */
#pragma once

#include "base/tensors.h"
#include "model/posterior.h"

/* How a whole recording compares with the others. */
typedef struct {
    float distance; /* see foreign_rows_new */
    float likeness; /* its cells' mean cosine, in the model's metric, with their labels' levels */
} Resemblance;

typedef struct {
    int steps;
    Landmarks landmarks;
    View view;
    Matrix counts;    /* one row: the Tally of all recordings */
    Matrix precision; /* width x width */
    Parameters parameters;
    Resemblance usual; /* of a recording that had no say in the model */
    float offset;      /* see calibration_offset */
    float taught;      /* how many things the user had said when it was last fitted in full */
    Matrix outlined;   /* 1 x labels: 1 for a step that has its name from an outline alone */
} StepModel;

void step_model_clear(StepModel *model);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StepModel, step_model_clear)

static inline Tally step_model_tally(const StepModel *model, Matrix counts) {
    return tally_at(counts.data, model->steps + 1, view_width(&model->view));
}

/* Fills `parameters` from the counts and the precision. */
bool step_model_estimate(StepModel *model, GError **error);

/* As tensors named "steps.*". */
bool step_model_save(const StepModel *model, Tensors *tensors, GError **error);
bool step_model_is_in(const Tensors *tensors);
/* columns is the width of the features that it is to read. */
bool step_model_load(StepModel *model, const Tensors *tensors, int columns, GError **error);

/* Renumbers the steps: becomes has, for each, one of `steps` new ones or ROW_BACKGROUND. */
bool step_model_renumber(StepModel *model, const int *becomes, int steps, GError **error);
