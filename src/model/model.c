#include "model/model.h"

#include "base/limits.h"

#include <math.h>

/* The columns of "steps.values". */
enum {
    STEPS,
    LANDMARK_RECORDINGS,
    LANDMARK_SPREAD,
    SPREAD,
    SCENE_SPREAD,
    ROWS,
    DISTANCE,
    LIKENESS,
    OFFSET,
    TAUGHT,
    VALUES
};

void step_model_clear(StepModel *model) {
    landmarks_clear(&model->landmarks);
    view_clear(&model->view);
    matrix_clear(&model->counts);
    matrix_clear(&model->outlined);
    matrix_clear(&model->precision);
    parameters_clear(&model->parameters);
}

bool step_model_estimate(StepModel *model, GError **error) {
    return parameters_estimate(&model->parameters, step_model_tally(model, model->counts),
                               model->precision, view_step_cells(&model->view, model->steps),
                               error);
}

bool step_model_save(const StepModel *model, Tensors *tensors, GError **error) {
    float values[VALUES] = {
        [STEPS] = (float)model->steps,
        [LANDMARK_RECORDINGS] = (float)model->landmarks.count,
        [LANDMARK_SPREAD] = model->landmarks.spread,
        [SPREAD] = model->view.spread,
        [SCENE_SPREAD] = model->view.scene_spread,
        [ROWS] = model->view.rows,
        [DISTANCE] = model->usual.distance,
        [LIKENESS] = model->usual.likeness,
        [OFFSET] = model->offset,
        [TAUGHT] = model->taught,
    };
    return tensors_put_copy(tensors, "steps.values", (Matrix){1, VALUES, values}, error) &&
           tensors_put_copy(tensors, "steps.landmarks", model->landmarks.rows, error) &&
           tensors_put_copy(tensors, "steps.axes", model->view.axes, error) &&
           tensors_put_copy(tensors, "steps.scene", model->view.scene, error) &&
           tensors_put_copy(tensors, "steps.outlined", model->outlined, error) &&
           tensors_put_copy(tensors, "steps.counts", model->counts, error) &&
           tensors_put_copy(tensors, "steps.precision", model->precision, error);
}

bool step_model_is_in(const Tensors *tensors) {
    return tensors_find(tensors, "steps.values").data != NULL;
}

static bool load(const Tensors *tensors, const char *name, int rows, int cols, Matrix *matrix,
                 GError **error) {
    Matrix stored;
    return tensors_need(tensors, name, rows, cols, &stored, error) &&
           matrix_copy(matrix, stored, error);
}

static bool within(float value, float least, float most) {
    return value >= least && value <= most;
}

bool step_model_load(StepModel *model, const Tensors *tensors, int columns, GError **error) {
    Matrix stored;
    if (!tensors_need(tensors, "steps.values", 1, VALUES, &stored, error) ||
        !load(tensors, "steps.landmarks", -1, columns, &model->landmarks.rows, error) ||
        !load(tensors, "steps.axes", -1, columns, &model->view.axes, error))
        return false;
    const float *values = stored.data;
    if (!within(values[STEPS], 1, LIMIT_STEPS) || !within(values[ROWS], 1, LIMIT_ROWS) ||
        !within(values[LANDMARK_RECORDINGS], 1, (float)model->landmarks.rows.rows) ||
        !within((float)model->view.axes.rows, 1, (float)MIN(columns, LIMIT_STEPS)))
        return fail(error, ERROR_INPUT,
                    "the stored step model is damaged; restore the procedure from a copy, or "
                    "learn it again");
    model->steps = (int)values[STEPS];
    model->landmarks.count = (int)values[LANDMARK_RECORDINGS];
    model->landmarks.spread = values[LANDMARK_SPREAD];
    model->view.spread = values[SPREAD];
    model->view.scene_spread = values[SCENE_SPREAD];
    model->view.rows = values[ROWS];
    model->usual = (Resemblance){values[DISTANCE], values[LIKENESS]};
    model->offset = values[OFFSET];
    model->taught = values[TAUGHT];
    int width = view_width(&model->view);
    return load(tensors, "steps.scene", 1, model->view.axes.rows, &model->view.scene, error) &&
           load(tensors, "steps.counts", 1, tally_size(model->steps + 1, width), &model->counts,
                error) &&
           (tensors_find(tensors, "steps.outlined").data
                ? load(tensors, "steps.outlined", 1, model->steps + 1, &model->outlined, error)
                : matrix_alloc(&model->outlined, 1, model->steps + 1, error)) &&
           load(tensors, "steps.precision", width, width, &model->precision, error) &&
           step_model_estimate(model, error);
}

bool step_model_renumber(StepModel *model, const int *becomes, int steps, GError **error) {
    g_autofree int *labels = g_new0(int, model->steps + 1);
    for (int step = 0; step <= model->steps; step++)
        labels[step] = step < model->steps ? label_of_step(becomes[step], steps) : steps;
    g_auto(Matrix) old = matrix_steal(&model->counts), outlined = matrix_steal(&model->outlined);
    Tally tally = step_model_tally(model, old);
    model->steps = steps;
    if (!matrix_alloc(&model->counts, 1, tally_size(steps + 1, view_width(&model->view)), error) ||
        !matrix_alloc(&model->outlined, 1, steps + 1, error))
        return false;
    for (int label = 0; label < outlined.cols; label++)
        model->outlined.data[labels[label]] =
            fmaxf(model->outlined.data[labels[label]], outlined.data[label]);
    tally_add_relabelled(step_model_tally(model, model->counts), tally, labels);
    return step_model_estimate(model, error);
}
