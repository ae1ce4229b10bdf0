#include "model/calibration.h"

#include "math/linear.h"

#include <math.h>

/* A logistic regression, which bench/calibrate.py fits. */
static const float WEIGHTS[CUES] = {-0.22F, 0.73F, 0.51F,  0.26F,  0.32F,  -0.60F, 0.46F,
                                    0.76F,  0.85F, -0.33F, -0.51F, -0.82F, -1.29F};
/* The inverse variance of the offset, before any outcome. */
static const float OFFSET_PRIOR = 10;

/* The lead of a run's label over the next best, where the usual label lies 1 from the mean. */
static float margin_of(const Posterior *posterior, const Parameters *parameters, const Cells *cells,
                       Guess guess, float separation) {
    int labels = posterior->level.cols, own = posterior->labels[guess.first];
    g_autofree float *mean = g_new(float, cells->values.cols + 2 * labels);
    Matrix level = {1, labels, mean + cells->values.cols}, slope = {1, labels, level.data + labels};
    matrix_mean_row(matrix_rows(cells->values, guess.first, guess.end - guess.first), mean);
    emissions_score(&parameters->emissions, (Matrix){1, cells->values.cols, mean}, 1 / separation,
                    level, slope);
    float next = -INFINITY;
    for (int label = 0; label < labels; label++)
        next = label == own ? next : fmaxf(next, level.data[label]);
    return CLAMP(level.data[own] - next, -3, 3);
}

static float transitions_of(const Posterior *posterior, const Dynamics *dynamics, Guess guess) {
    const int *labels = posterior->labels;
    int count = posterior->occupancy.rows, before = guess.first - 1, after = guess.end;
    int own = labels[guess.first], outside = dynamics->steps;
    if (own == dynamics->steps)
        return 2 * logf(fmaxf(dynamics->pause, 1e-2F));
    while (before >= 0 && labels[before] == dynamics->steps)
        before--;
    while (after < count && labels[after] == dynamics->steps)
        after++;
    return matrix_row(dynamics->transitions, before < 0 ? outside : labels[before])[own] +
           matrix_row(dynamics->transitions, own)[after == count ? outside : labels[after]];
}

GArray *guesses_new(const Posterior *posterior, const Parameters *parameters, const Cells *cells,
                    bool listed, const StepModel *model) {
    bool taught = model->taught > 0;
    GArray *guesses = g_array_new(false, false, sizeof(Guess));
    int count = cells->values.rows;
    g_autofree int *totals = g_new0(int, parameters->dynamics.steps + 1);
    float separation = emissions_usual_separation(&parameters->emissions);
    for (int t = 0; t < count; t++)
        totals[posterior->labels[t]]++;
    for (int first = 0, end = 0; first < count; first = end) {
        int label = posterior->labels[first];
        float occupancy = 0;
        bool marked = false;
        for (; end < count && posterior->labels[end] == label; end++) {
            occupancy += matrix_row(posterior->occupancy, end)[label];
            marked |= cells->pinned[end] != NO_LABEL;
        }
        Guess guess = {first, end, {[CUE_ONE] = 1, [CUE_MARKED] = marked, listed, !taught}};
        Duration usual = parameters->dynamics.durations[label];
        float size = (float)(end - first), *cues = guess.cues;
        cues[CUE_SCARCE] = taught ? (float)model->steps / ((float)model->steps + model->taught) : 0;
        cues[CUE_OUTLINED] = model->outlined.data[label];
        cues[CUE_MARGIN] = margin_of(posterior, parameters, cells, guess, separation);
        cues[CUE_POSTERIOR] = logf((occupancy / size + 0.02F) / (1.02F - occupancy / size));
        cues[CUE_LENGTH] = logf(size / parameters->length);
        cues[CUE_OVERLONG] = CLAMP((logf(size) - usual.middle) / usual.spread, 0, 3);
        /* These ask whether the step is there at all. */
        if (!marked && !listed) {
            cues[CUE_TRANSITIONS] = transitions_of(posterior, &parameters->dynamics, guess);
            cues[CUE_REPEATS] = taught ? logf(usual.segments) : 0;
            cues[CUE_SHARE] = logf(fminf(size / (float)totals[label] * usual.segments, 1));
        }
        g_array_append_val(guesses, guess);
    }
    return guesses;
}

float guess_confidence(const Guess *guess, float offset) {
    return 1 / (1 + expf(-offset - vector_dot(WEIGHTS, guess->cues, CUES)));
}

float calibration_offset(const GArray *outcomes) {
    float offset = 0;
    for (int newton = 0; newton < 8; newton++) {
        float slope = -OFFSET_PRIOR * offset, curvature = OFFSET_PRIOR;
        for (guint i = 0; i < outcomes->len; i++) {
            const Outcome *outcome = &g_array_index(outcomes, Outcome, i);
            slope += outcome->right - guess_confidence(&outcome->guess, offset);
            curvature += 0.25F; /* its bound, so that no step overshoots */
        }
        offset += slope / curvature;
    }
    return offset;
}
