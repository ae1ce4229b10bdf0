#include "plan/default/recogniser.h"

#include "math/linear.h"
#include "math/logistic.h"

#include <math.h>
#include <string.h>

const char CENTRE_TENSOR[] = "default.centre";

/* No role is ever ruled out by its score alone. */
static const float LEAST_RATIO = 1e-5F;
/* Actions that each role is given beside its own, whose neighbour is any role of the family, or the
 * role itself: a user's moment may lie anywhere in a step. */
static const float ANY_NEIGHBOUR = 1, OWN_NEIGHBOUR = 1;

TensorName side_tensor(Side side, const char *part) {
    TensorName name;
    g_snprintf(name.text, sizeof name.text, "default.%s.%s", side == OPENING ? "start" : "goal",
               part);
    return name;
}

static bool load_side(Recogniser *recogniser, Side side, const Tensors *tensors, GError **error) {
    int roles = recogniser->families->role_count, cols = recogniser->families->shown->width + 1;
    bool whole = recogniser->centre.data != NULL;
    Matrix weights;
    if (!tensors_need(tensors, side_tensor(side, "roles").text, roles, cols,
                      &recogniser->levels[side], error) ||
        (whole && !tensors_need(tensors, side_tensor(side, "trends").text, roles, cols,
                                &recogniser->trends[side], error)) ||
        !tensors_need(tensors, side_tensor(side, whole ? "weights" : "sharpness").text,
                      whole ? CUES : -1, VIEWS, &weights, error))
        return false;
    for (int cue = 0; cue < (whole ? CUES : MIN(weights.rows, 1)); cue++)
        for (int view = 0; view < VIEWS; view++)
            recogniser->weights[side][view][cue] = matrix_row(weights, cue)[view];
    return true;
}

bool recogniser_load(Recogniser *recogniser, const Families *families, const Tensors *tensors,
                     GError **error) {
    *recogniser = (Recogniser){families};
    return (!tensors_find(tensors, CENTRE_TENSOR).data ||
            tensors_need(tensors, CENTRE_TENSOR, 1, families->shown->width, &recogniser->centre,
                         error)) &&
           load_side(recogniser, OPENING, tensors, error) &&
           load_side(recogniser, CLOSING, tensors, error);
}

static void to_unit_variance(float *row, int width) {
    matrix_normalise_rows((Matrix){1, width, row}, sqrtf((float)width));
}

void recogniser_level(Matrix centre, Side side, Observation observation, float *level) {
    observation_inner_mean(observation, side == OPENING, level);
    if (centre.data) {
        vector_add_scaled(level, -1, centre.data, centre.cols);
        to_unit_variance(level, centre.cols);
    }
}

/* The direction of the least-squares slope. A still has none. */
void recogniser_trend(Observation observation, float *trend) {
    Matrix rows = observation.rows;
    memset(trend, 0, rows.cols * sizeof(float));
    for (int early = 0, late = rows.rows - 1; early < late; early++, late--)
        for (int c = 0; c < rows.cols; c++)
            trend[c] +=
                (float)(late - early) * (matrix_row(rows, late)[c] - matrix_row(rows, early)[c]);
    to_unit_variance(trend, rows.cols);
}

/* The action before a start's, or after a goal's; at the end of a recording, itself. */
static int neighbour_of(const Demonstrations *shown, int index, Side side) {
    if (side == CLOSING)
        return index + (shown->actions[index].remaining > 1);
    return index - (index > 0 && shown->actions[index - 1].remaining > 1);
}

/* likeness has a ratio for each role. cue gets the log of its mean over each role's neighbours. */
static void average_neighbours(const Families *families, Side side, int fold, const float *likeness,
                               float *cue) {
    for (const Family *family = families->families; family < families->families + families->count;
         family++) {
        int end = family->first_role + family->roles;
        float usual = FLT_MIN;
        for (int role = family->first_role; role < end; role++)
            usual += likeness[role] / (float)family->roles;
        for (int role = family->first_role; role < end; role++) {
            float sum = ANY_NEIGHBOUR * usual + OWN_NEIGHBOUR * likeness[role];
            float count = ANY_NEIGHBOUR + OWN_NEIGHBOUR;
            for (int i = families->roles[role].first_action; i >= 0; i = families->next_action[i])
                if (action_fold(&families->shown->actions[i]) != fold) {
                    sum += likeness[families->role_of[neighbour_of(families->shown, i, side)]];
                    count++;
                }
            cue[role] = logf(sum / count);
        }
    }
}

void recogniser_cues(const Recogniser *recogniser, Side side, Observation observation, int fold,
                     Matrix cues) {
    g_autofree float *row = g_new(float, observation.rows.cols);
    g_autofree float *likeness = g_new(float, cues.cols);
    memset(cues.data, 0, matrix_size(cues) * sizeof(float));
    recogniser_level(recogniser->centre, side, observation, row);
    logistic_scores(recogniser->levels[side], row, matrix_row(cues, LEVEL));
    if (!recogniser->centre.data)
        return;
    if (observation.rows.rows > 1) {
        recogniser_trend(observation, row);
        logistic_scores(recogniser->trends[side], row, matrix_row(cues, TREND));
    }
    Side other = side == OPENING ? CLOSING : OPENING;
    int edge = side == OPENING ? 0 : observation.rows.rows - 1;
    recogniser_level(recogniser->centre, other, observation_still(observation, edge), row);
    logistic_scores(recogniser->levels[other], row, likeness);
    vector_softmax(likeness, cues.cols);
    average_neighbours(recogniser->families, side, fold, likeness, matrix_row(cues, NEIGHBOUR));
}

void recogniser_chances(const Families *families, const float *weights, Matrix cues,
                        float *chances) {
    for (int role = 0; role < cues.cols; role++)
        chances[role] = logf((float)families->roles[role].count);
    for (int cue = 0; cue < CUES; cue++)
        vector_add_scaled(chances, weights[cue], matrix_row(cues, cue), cues.cols);
    vector_softmax(chances, cues.cols);
}

void recogniser_apply(const Recogniser *recogniser, Side side, Observation observation,
                      float *ratios) {
    const Families *families = recogniser->families;
    g_autofree float *room = g_new(float, CUES * families->role_count);
    Matrix cues = {CUES, families->role_count, room};
    recogniser_cues(recogniser, side, observation, NO_FOLD, cues);
    recogniser_chances(families,
                       recogniser->weights[side][observation.rows.rows > 1 ? CLIP : STILL], cues,
                       ratios);
    for (int role = 0; role < families->role_count; role++)
        ratios[role] = fmaxf(ratios[role] / role_share(families, role), LEAST_RATIO);
}
