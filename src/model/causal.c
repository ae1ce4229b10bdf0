#include "model/causal.h"

#include "base/random.h"
#include "math/linear.h"
#include "math/pca.h"

#include <math.h>
#include <string.h>

enum { MOST_PHASES = 4, CELLS_IN_PHASE = 3 };
/* How far back the near and the wide context reach, as shares of a step. */
static const float NEAR = 0.1F, WIDE = 0.4F;
/* The scene follows this many of the latest recordings. */
static const float SCENE_RECORDINGS = 2;
/* Cells of this share of a step are one look at it. */
static const float SCENE_CELLS = 0.5F;
/* Every mean starts from this share of a step of cells that are zero. */
static const float PRIOR = 0.2F;
/* A phase's also starts from this share at the mean of its step, since it has few cells. */
static const float PHASE_PRIOR = 0.3F;

CausalView causal_view_of(const CausalModel *causal) {
    const View *view = &causal->model->view;
    int axes = view->axes.rows;
    return (CausalView){causal, g_memdup2(view->scene.data, axes * sizeof(float)),
                        g_new0(float, axes), g_new0(float, axes),
                        .values = g_new0(float, view_width(view))};
}

void causal_view_clear(CausalView *view) {
    g_clear_pointer(&view->scene, g_free);
    g_clear_pointer(&view->near, g_free);
    g_clear_pointer(&view->wide, g_free);
    g_clear_pointer(&view->values, g_free);
}

/* The scene is a Kalman estimate: the usual one counts as the cells that it takes for a recording's
 * own scatter to average down to that between scenes. */
void causal_view_add(CausalView *view, const float *along, const float *offset, float weight) {
    const CausalModel *causal = view->causal;
    const View *whole = &causal->model->view;
    int axes = whole->axes.rows;
    float most = SCENE_RECORDINGS * (float)causal->model->steps * causal->length;
    float prior = SCENE_CELLS * causal->length * whole->spread / (whole->scene_spread + 1e-20F);
    view->weight = fminf(view->weight + weight, most);
    float gain = weight / (view->weight + fminf(prior, most) + 1e-6F), *own = view->values;
    for (int a = 0; a < axes; a++) {
        view->scene[a] += gain * (along[a] - offset[a] - view->scene[a]);
        own[a] = along[a] - view->scene[a];
    }
    float scale = 1 / sqrtf(vector_dot(own, own, axes) / (float)axes + whole->spread / 4);
    float near = 1 / (1 + NEAR * causal->length), wide = 1 / (1 + WIDE * causal->length);
    for (int a = 0; a < axes; a++) {
        own[a] *= scale;
        view->near[a] += near * (own[a] - view->near[a]);
        view->wide[a] += wide * (own[a] - view->wide[a]);
    }
    int contexts = MIN((view_width(whole) - axes) / 2, axes);
    memcpy(own + axes, view->near, contexts * sizeof(float));
    memcpy(own + axes + contexts, view->wide, contexts * sizeof(float));
}

void causal_model_clear(CausalModel *causal) {
    g_clear_pointer(&causal->lengths, g_free);
    matrix_clear(&causal->offsets);
    emissions_clear(&causal->emissions);
    matrix_clear(&causal->precision);
}

/* A cell lies between two states, and `share` of the way to the second. */
typedef struct {
    int states[2];
    float share;
} Place;

/* Each recording is played as it is, backwards, and with its segments shuffled. Without the last, a
 * step would be known by the one before it, and a skipped step would be seen all the same. */
enum { SHUFFLED = DIRECTIONS, PLAYS };

typedef struct {
    Matrix along, values;
    Place *places;
    int *starts; /* of each play of each recording, and then the end */
} Examples;

static void examples_clear(Examples *examples) {
    matrix_clear(&examples->along);
    matrix_clear(&examples->values);
    g_free(examples->places);
    g_free(examples->starts);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Examples, examples_clear)

static int cells_in(const CausalModel *causal, int rows) {
    return (rows + causal->cell_rows - 1) / causal->cell_rows;
}

static Place place_of(const CausalModel *causal, int direction, int step, float through) {
    if (step < 0)
        return (Place){{causal_background(causal), causal_background(causal)}};
    float phase = CLAMP(through * (float)causal->phases - 0.5F, 0, (float)causal->phases - 1);
    int state = causal_state(causal, direction, step, (int)phase);
    return (Place){{state, state + ((int)phase + 1 < causal->phases)}, phase - floorf(phase)};
}

static void copy_cell(Examples *examples, int to, int from) {
    examples->places[to] = examples->places[from];
    memcpy(matrix_row(examples->along, to), matrix_row(examples->along, from),
           examples->along.cols * sizeof(float));
}

static void add_shuffled(Examples *examples, const int *steps, int count, int at, int to) {
    g_autofree int *firsts = g_new(int, count);
    int segments = 0;
    for (int t = 0; t < count; t++)
        if (t == 0 || steps[t] != steps[t - 1])
            firsts[segments++] = t;
    Random random = random_seeded(0, (uint64_t)at);
    random_shuffle(&random, firsts, segments);
    for (int i = 0; i < segments; i++)
        for (int t = firsts[i]; t < count && steps[t] == steps[firsts[i]]; t++)
            copy_cell(examples, to++, at + t);
}

/* `starts` has that of each play. `segments` counts each label's, and `lengths` their cells. */
static bool add_example(Examples *examples, CausalModel *causal, Matrix features,
                        const Labelling *labelling, const int *starts, float *segments,
                        GError **error) {
    int count = cells_in(causal, features.rows), size = causal->cell_rows, at = starts[FORWARDS];
    g_auto(Matrix) pooled = {0};
    if (!matrix_alloc(&pooled, count, features.cols, error))
        return false;
    g_autofree int *steps = g_new(int, count);
    for (int t = 0; t < count; t++) {
        int rows = MIN(size, features.rows - t * size);
        matrix_mean_row(matrix_rows(features, t * size, rows), matrix_row(pooled, t));
        steps[t] = MAX(labelling->step[t * size + rows / 2], ROW_BACKGROUND);
    }
    matrix_multiply(matrix_rows(examples->along, at, count), 1, pooled, AS_IS,
                    causal->model->view.axes, TRANSPOSED, 0);
    for (int first = 0, end = 0; first < count; first = end) {
        while (end < count && steps[end] == steps[first])
            end++;
        int label = label_of_step(steps[first], causal->model->steps);
        segments[label]++;
        causal->lengths[label] += (float)(end - first);
        for (int t = first; t < end; t++) {
            float through = ((float)(t - first) + 0.5F) / (float)(end - first);
            int back = starts[BACKWARDS] + count - 1 - t;
            examples->places[at + t] = place_of(causal, FORWARDS, steps[t], through);
            copy_cell(examples, back, at + t);
            examples->places[back] = place_of(causal, BACKWARDS, steps[t], 1 - through);
        }
    }
    add_shuffled(examples, steps, count, at, starts[SHUFFLED]);
    return true;
}

static bool gather_examples(Examples *examples, CausalModel *causal, const Matrix *features,
                            const Labelling *labellings, int count, GError **error) {
    const StepModel *model = causal->model;
    int *starts = examples->starts = g_new0(int, (size_t)count *PLAYS + 1);
    for (int i = 0; i < PLAYS * count; i++)
        starts[i + 1] = starts[i] + cells_in(causal, features[i / PLAYS].rows);
    int all = starts[PLAYS * count];
    g_autofree float *segments = g_new0(float, model->steps + 1);
    if (!matrix_alloc(&examples->along, all, model->view.axes.rows, error) ||
        !matrix_alloc(&examples->values, all, view_width(&model->view), error) ||
        !(examples->places = alloc_new(Place, all, error)))
        return false;
    for (int i = 0; i < count; i++)
        if (!add_example(examples, causal, features[i], &labellings[i], starts + i * PLAYS,
                         segments, error))
            return false;
    for (int label = 0; label <= model->steps; label++)
        causal->lengths[label] /= fmaxf(segments[label], 1);
    return true;
}

static bool state_means(Matrix *means, const CausalModel *causal, Matrix rows, const Place *places,
                        GError **error) {
    int states = causal_background(causal) + 1;
    g_autofree float *weights = g_new0(float, states);
    if (!matrix_alloc(means, states, rows.cols, error))
        return false;
    for (int t = 0; t < rows.rows; t++)
        for (int side = 0; side < 2; side++) {
            float weight = side ? places[t].share : 1 - places[t].share;
            vector_add_scaled(matrix_row(*means, places[t].states[side]), weight,
                              matrix_row(rows, t), rows.cols);
            weights[places[t].states[side]] += weight;
        }
    g_autofree float *level = g_new(float, rows.cols);
    for (int first = 0; first < states; first += causal->phases) {
        Matrix own = matrix_rows(*means, first, MIN(causal->phases, states - first));
        float all = PRIOR * causal->length;
        for (int phase = 0; phase < own.rows; phase++)
            all += weights[first + phase];
        matrix_mean_row(own, level);
        for (int phase = 0; phase < own.rows; phase++) {
            float drawn = PHASE_PRIOR * causal->length, *mean = matrix_row(own, phase);
            for (int c = 0; c < own.cols; c++)
                mean[c] = (mean[c] + drawn * level[c] * (float)own.rows / all) /
                          (weights[first + phase] + drawn);
        }
    }
    return true;
}

static void add_at_place(float *sum, float weight, Matrix means, Place place) {
    vector_add_scaled(sum, weight * (1 - place.share), matrix_row(means, place.states[0]),
                      means.cols);
    vector_add_scaled(sum, weight * place.share, matrix_row(means, place.states[1]), means.cols);
}

static bool fit_offsets(CausalModel *causal, const Examples *examples, int plays, GError **error) {
    g_auto(Matrix) centred = {0};
    g_autofree float *mean = g_new(float, examples->along.cols);
    if (!matrix_copy(&centred, examples->along, error))
        return false;
    for (int i = 0; i < plays; i++)
        pca_centre(matrix_rows(centred, examples->starts[i],
                               examples->starts[i + 1] - examples->starts[i]),
                   mean);
    return state_means(&causal->offsets, causal, centred, examples->places, error);
}

static void view_examples(const CausalModel *causal, const Examples *examples, int plays) {
    g_autofree float *offset = g_new(float, causal->offsets.cols);
    for (int i = 0; i < plays; i++) {
        g_auto(CausalView) view = causal_view_of(causal);
        for (int t = examples->starts[i]; t < examples->starts[i + 1]; t++) {
            memset(offset, 0, causal->offsets.cols * sizeof(float));
            add_at_place(offset, 1, causal->offsets, examples->places[t]);
            causal_view_add(&view, matrix_row(examples->along, t), offset, 1);
            memcpy(matrix_row(examples->values, t), view.values,
                   examples->values.cols * sizeof(float));
        }
    }
}

static bool fit_emissions(CausalModel *causal, const Examples *examples, GError **error) {
    Matrix values = examples->values, *means = &causal->emissions.means;
    int span = MAX(1, (int)lroundf(SCATTER_SPAN * causal->length));
    g_auto(Matrix) sums = {0}, scatter = {0};
    if (!state_means(means, causal, values, examples->places, error) ||
        !matrix_alloc(&sums, (values.rows + span - 1) / span, values.cols, error) ||
        !matrix_alloc(&scatter, values.cols, values.cols, error) ||
        !matrix_alloc(&causal->emissions.weights, means->rows, means->cols, error))
        return false;
    for (int t = 0; t < values.rows; t++) {
        vector_add_scaled(matrix_row(sums, t / span), 1, matrix_row(values, t), values.cols);
        add_at_place(matrix_row(sums, t / span), -1, *means, examples->places[t]);
    }
    matrix_multiply(scatter, 1 / ((float)values.rows * (float)span), sums, TRANSPOSED, sums, AS_IS,
                    0);
    if (!emissions_precision(scatter, &causal->precision, error))
        return false;
    for (size_t i = 0; i < matrix_size(*means); i++)
        means->data[i] *= CARRIES_OVER;
    matrix_multiply(causal->emissions.weights, 1, *means, AS_IS, causal->precision, AS_IS, 0);
    for (int state = 0; state < means->rows; state++)
        causal->separation += emissions_separation(&causal->emissions, state) / (float)means->rows;
    return true;
}

bool causal_model_fit(CausalModel *causal, const StepModel *model, const Matrix *features,
                      const Labelling *labellings, int count, GError **error) {
    float step_rows = model->view.rows / (float)model->steps;
    int cell_rows = MAX(1, (int)lroundf(step_rows / model->parameters.length));
    float length = fmaxf(step_rows / (float)cell_rows, 1);
    *causal = (CausalModel){model, cell_rows, CLAMP((int)length / CELLS_IN_PHASE, 1, MOST_PHASES),
                            length, g_new0(float, model->steps + 1)};
    g_auto(Examples) examples = {0};
    if (!gather_examples(&examples, causal, features, labellings, count, error) ||
        !fit_offsets(causal, &examples, PLAYS * count, error))
        return false;
    view_examples(causal, &examples, PLAYS * count);
    return fit_emissions(causal, &examples, error);
}
