#include "learn/hmm/stored.h"

#include "math/linear.h"

/* The columns of "hmm.numbers". A change to what any tensor means needs a new VERSION. */
enum { VERSION_AT, STRIDE, LENGTH, SPREAD, LANDMARK_RECORDINGS, LANDMARK_SPREAD, NUMBERS };
enum { VERSION = 1 };

bool hmm_save(const Study *study, const Model *model, Tensors *tensors, GError **error) {
    const View *view = &study->view;
    float numbers[NUMBERS] = {VERSION,
                              view->stride,
                              view->length,
                              view->spread,
                              (float)study->landmarks.count,
                              study->landmarks.spread};
    g_auto(Matrix) scene = {0};
    if (!matrix_alloc(&scene, 1, view->axes.rows, error))
        return false;
    for (int i = 0; i < study->count; i++)
        vector_add_scaled(scene.data, 1 / (float)study->count, study->cells[i].mean.data,
                          scene.cols);
    tensors_take(tensors, "hmm.scene", &scene);
    return tensors_put_copy(tensors, "hmm.numbers", (Matrix){1, NUMBERS, numbers}, error) &&
           tensors_put_copy(tensors, "hmm.landmarks", study->landmarks.rows, error) &&
           tensors_put_copy(tensors, "hmm.axes", view->axes, error) &&
           tensors_put_copy(tensors, "hmm.means", model->means, error) &&
           tensors_put_copy(tensors, "hmm.weights", model->weights, error) &&
           tensors_put_copy(tensors, "hmm.next", model->next, error) &&
           tensors_put_copy(tensors, "hmm.visits", model->visits, error);
}

static bool within(float value, float low, float high) {
    return value >= low && value <= high;
}

static bool damaged(GError **error) {
    return fail(error, ERROR_INPUT,
                "the stored model is damaged or from a newer stepwise; restore the procedure from "
                "a copy, or learn it again");
}

static bool load_model(Model *model, const Tensors *tensors, int states, int width,
                       GError **error) {
    if (!tensors_need(tensors, "hmm.visits", VISIT_ROWS, -1, &model->visits, error))
        return false;
    int all = model->visits.cols;
    if (!tensors_need(tensors, "hmm.next", all, all, &model->next, error) ||
        !tensors_need(tensors, "hmm.means", -1, width, &model->means, error) ||
        !tensors_need(tensors, "hmm.weights", model->means.rows, width, &model->weights, error))
        return false;
    if (all < MAX(states, 1) || all > states + 1 || model->means.rows < all ||
        model->means.rows % all)
        return damaged(error);
    model->shape = (Shape){all, model->means.rows / all, width};
    return true;
}

bool hmm_load(StoredHmm *stored, const Tensors *tensors, int states, int columns, GError **error) {
    *stored = (StoredHmm){0};
    Matrix numbers, *axes = &stored->view.axes, *landmarks = &stored->landmarks.rows;
    if (!tensors_need(tensors, "hmm.numbers", 1, NUMBERS, &numbers, error) ||
        !tensors_need(tensors, "hmm.landmarks", -1, columns, landmarks, error) ||
        !tensors_need(tensors, "hmm.axes", -1, columns, axes, error) ||
        !tensors_need(tensors, "hmm.scene", 1, axes->rows, &stored->scene, error))
        return false;
    const float *number = numbers.data;
    if (number[VERSION_AT] != VERSION || axes->rows == 0 || !within(number[STRIDE], 0.1F, 1e9F) ||
        !within(number[LENGTH], 1, 1e3F) ||
        !within(number[LANDMARK_RECORDINGS], 1, (float)landmarks->rows))
        return damaged(error);
    stored->view = (View){*axes, number[STRIDE], number[LENGTH], number[SPREAD]};
    stored->landmarks.count = (int)number[LANDMARK_RECORDINGS];
    stored->landmarks.spread = number[LANDMARK_SPREAD];
    return load_model(&stored->model, tensors, states, view_width(&stored->view), error);
}
