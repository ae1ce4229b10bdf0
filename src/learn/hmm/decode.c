#include "learn/hmm/decode.h"

#include "learn/hmm/em.h"
#include "math/linear.h"

#include <math.h>

/* A recording shorter than this share of the usual one shows only a part of the task. */
static const float PART = 0.6F;
static const float GAP_REACH = 1.5F; /* cells */
static const float BLINK = 0.1F;     /* of a step of average length */
enum { REREADINGS = 2 };

/* Cells run across a gap, so a boundary that belongs in it may fall just beside it. This gives the
 * rows near the gap, going outward from `row`, the state of the next one. */
static void snap_to_gap(const float *place, int row, int outward, Labelling *labelling) {
    int end = row;
    while (end + outward >= 0 && end + outward < labelling->rows && place[end + outward] >= 0 &&
           fabsf(place[end] - place[row]) < GAP_REACH)
        end += outward;
    for (; row != end; row += outward)
        labelling->step[row] = labelling->step[end];
}

void label_rows(Matrix posterior, const float *place, int states, Labelling *labelling) {
    for (int row = 0; row < labelling->rows; row++) {
        int best = states;
        float top = place[row] < 0 ? 1 : 0, at = fmaxf(place[row] - 0.5F, 0);
        int cell = MIN((int)at, posterior.rows - 1);
        const float *before = matrix_row(posterior, cell);
        const float *after = matrix_row(posterior, MIN(cell + 1, posterior.rows - 1));
        for (int k = 0; place[row] >= 0 && k < posterior.cols; k++) {
            float chance = before[k] + (at - (float)cell) * (after[k] - before[k]);
            if (chance > top) {
                top = chance;
                best = k;
            }
        }
        labelling->step[row] = best < states ? best : ROW_BACKGROUND;
        labelling->confidence[row] = fminf(top, 1);
    }
    for (int row = 1; row < labelling->rows; row++)
        if ((place[row] < 0) != (place[row - 1] < 0))
            snap_to_gap(place, place[row] < 0 ? row - 1 : row, place[row] < 0 ? -1 : 1, labelling);
}

/* One way to read a recording: with `offset` added to its centred cells. */
typedef struct {
    Matrix offset;    /* 1 x width */
    Matrix posterior; /* cells x stages * states */
    double fit;       /* its log likelihood, less what all readings share */
} Reading;

static void reading_clear(Reading *reading) {
    matrix_clear(&reading->offset);
    matrix_clear(&reading->posterior);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reading, reading_clear)

static bool read_once(Reading *reading, const StoredHmm *stored, const Cells *cells,
                      const float *boundary, GError **error) {
    const Model *model = &stored->model;
    g_auto(Matrix) values = {0};
    if (!matrix_copy(&values, cells->values, error) ||
        !matrix_alloc(&reading->posterior, values.rows, model->means.rows, error))
        return false;
    for (int t = 0; t < values.rows; t++)
        vector_add_scaled(matrix_row(values, t), 1, reading->offset.data, values.cols);
    model_score(model, values, FINAL_EVIDENCE / stored->view.length, 0, reading->posterior);
    return chain_posterior(model_chain(model), reading->posterior, boundary, NULL, &reading->fit,
                           error);
}

/* A recording's own mean stands for its scene, but it also moves with the steps that are there.
 * This gives back the mean of the steps that the last reading found. */
static void restore_mean(Reading *reading, const Model *model, int looks) {
    Matrix posterior = reading->posterior;
    for (int c = 0; c < looks; c++)
        reading->offset.data[c] = 0;
    for (int m = 0; m < posterior.cols; m++) {
        float share = 0;
        for (int t = 0; t < posterior.rows; t++)
            share += matrix_row(posterior, t)[m] / (float)posterior.rows;
        vector_add_scaled(reading->offset.data, share, matrix_row(model->means, m), looks);
    }
}

/* Since cells sum to zero, an offset b adds b'Pb / 2 a cell to the term that scores leave out;
 * and b is a mix of the means, so Pb is the same mix of the weights. */
static double offset_cost(const Reading *reading, const Model *model) {
    double cost = 0;
    for (int m = 0; m < reading->posterior.cols; m++) {
        float along =
            vector_dot(matrix_row(model->weights, m), reading->offset.data, reading->offset.cols);
        for (int t = 0; t < reading->posterior.rows; t++)
            cost += 0.5 * along * matrix_row(reading->posterior, t)[m];
    }
    return cost;
}

/* Starts from the recording's own mean, or from that of the scene that was learned. */
static bool read_part(Reading *reading, bool same_scene, const StoredHmm *stored,
                      const Cells *cells, const float *boundary, GError **error) {
    int looks = cells->mean.cols;
    if (!matrix_alloc(&reading->offset, 1, cells->values.cols, error))
        return false;
    for (int c = 0; same_scene && c < looks; c++)
        reading->offset.data[c] = cells->scale * (cells->mean.data[c] - stored->scene.data[c]);
    bool done = read_once(reading, stored, cells, boundary, error);
    for (int round = 0; done && round < REREADINGS; round++) {
        restore_mean(reading, &stored->model, looks);
        double cost = offset_cost(reading, &stored->model);
        done = read_once(reading, stored, cells, boundary, error);
        reading->fit -= cost * FINAL_EVIDENCE / stored->view.length;
    }
    return done;
}

/* A cut is a large change, so it gets cells enough to pass through a step that is not there. They
 * stand for hardly any time, and so such a step is shared out between its neighbours. */
static void drop_blinks(Labelling *labelling, float least_rows) {
    int *step = labelling->step;
    for (int from = 0, end = 0; from < labelling->rows; from = end) {
        while (end < labelling->rows && step[end] == step[from])
            end++;
        if (from == 0 || end == labelling->rows || step[from] < 0 ||
            (float)(end - from) >= least_rows)
            continue;
        for (int row = from; row < end; row++) {
            step[row] = 2 * row < from + end ? step[from - 1] : step[end];
            labelling->confidence[row] = 1 - labelling->confidence[row];
        }
    }
}

bool decode_recording(const StoredHmm *stored, int states, Matrix features, Labelling *labelling,
                      GError **error) {
    g_auto(Cells) cells = {0};
    g_auto(Reading) own = {0}, same = {0};
    g_auto(Matrix) posterior = {0};
    g_autofree bool *foreign = foreign_rows_new(&stored->landmarks, features, -1, error);
    if (!foreign || !cells_of(&cells, &stored->view, (Footage){features, foreign}, error))
        return false;
    float *boundary = cells.novelty;
    for (int t = 0; t < cells.values.rows; t++)
        boundary[t] = em_boundary_weight(cells.novelty[t]);
    int all = stored->model.shape.states;
    bool part = (float)cells.values.rows < PART * (float)states * stored->view.length;
    bool read = part ? read_part(&own, false, stored, &cells, boundary, error) &&
                           read_part(&same, true, stored, &cells, boundary, error)
                     : matrix_alloc(&own.offset, 1, cells.values.cols, error) &&
                           read_once(&own, stored, &cells, boundary, error);
    if (!read || !matrix_alloc(&posterior, cells.values.rows, all, error))
        return false;
    Matrix staged = part && same.fit > own.fit ? same.posterior : own.posterior;
    for (int t = 0; t < staged.rows; t++)
        chain_add_stages(matrix_row(posterior, t), all, staged, t);
    label_rows(posterior, cells.place, states, labelling);
    drop_blinks(labelling, BLINK * stored->view.length * stored->view.stride);
    return true;
}
