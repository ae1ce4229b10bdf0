/* Fits the emissions, and then the cues' weights to what models say of recordings that they have
 * not seen. */
#include "math/lbfgs.h"
#include "math/linear.h"
#include "model/pictures.h"
#include "plan/default/recogniser.h"
#include "plan/edge_samples.h"

#include <math.h>
#include <string.h>

enum { ENOUGH_HELD_OUT = 1000, MOST_ITERATIONS = 30 };

/* The weights that few held-out actions leave as they are, and how many actions those count as. */
static const float USUAL_WEIGHTS[CUES] = {[LEVEL] = 1, [TREND] = 0.2F, [NEIGHBOUR] = 0.2F};
static const double USUAL_STRENGTH = 10;
/* The likeliest role leads the next by at most this on average, in nats. Features often tell the
 * steps apart better in the training recordings, held out or not, than in any that come later. */
static const double MOST_LEAD = 4;

/* Rows to fit emissions to. A label is a role at one side. */
typedef struct {
    Matrix rows; /* with room for more than count */
    int count;
    Shown *shown;
    int *folds;
} Samples;

/* The cues of held-out actions, for one side and view. */
typedef struct {
    const Families *families;
    Matrix cues; /* CUES rows for each action of the demonstrations */
    int folds;   /* those below this were held out */
} HeldOut;

typedef struct {
    const Families *families;
    Matrix centre;
    Samples levels, trends;
    Matrix level_model, trend_model; /* of all the samples */
    HeldOut held_out[SIDES][VIEWS];
} RecogniserFit;

static void samples_clear(Samples *samples) {
    matrix_clear(&samples->rows);
    g_free(samples->shown);
    g_free(samples->folds);
}

static void fit_clear(RecogniserFit *fit) {
    matrix_clear(&fit->centre);
    samples_clear(&fit->levels);
    samples_clear(&fit->trends);
    matrix_clear(&fit->level_model);
    matrix_clear(&fit->trend_model);
    for (int i = 0; i < SIDES * VIEWS; i++)
        matrix_clear(&fit->held_out[i / VIEWS][i % VIEWS].cues);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RecogniserFit, fit_clear)

static bool samples_alloc(Samples *samples, int most, int width, GError **error) {
    return matrix_alloc(&samples->rows, most, width, error) &&
           (samples->shown = alloc_new(Shown, most, error)) &&
           (samples->folds = alloc_new(int, most, error));
}

/* Returns the row to fill. */
static float *add_sample(Samples *samples, const Families *families, int state, float weight) {
    int label = state % SIDES * families->role_count + families->role_of[state / SIDES];
    samples->shown[samples->count] = (Shown){label, 0, weight};
    samples->folds[samples->count] = action_fold(&families->shown->actions[state / SIDES]);
    return matrix_row(samples->rows, samples->count++);
}

static bool gather(RecogniserFit *fit, GError **error) {
    const Demonstrations *shown = fit->families->shown;
    int states = SIDES * shown->count, each = edge_samples_most(shown);
    g_auto(Matrix) means = {0};
    if (!demonstrations_means(shown, &means, error) ||
        !matrix_alloc(&fit->centre, 1, shown->width, error) ||
        !samples_alloc(&fit->levels, each * states, shown->width, error) ||
        !samples_alloc(&fit->trends, states, shown->width, error))
        return false;
    matrix_mean_row(means, fit->centre.data);
    for (int state = 0; state < states; state++) {
        EdgeSample samples[MOST_EDGE_SAMPLES];
        int count = edge_samples(shown, state, samples);
        for (int i = 0; i < count; i++)
            recogniser_level(fit->centre, (Side)(state % SIDES), samples[i].observation,
                             add_sample(&fit->levels, fit->families, state, samples[i].weight));
        Observation own = demonstrations_observation(shown, state);
        recogniser_trend(own,
                         add_sample(&fit->trends, fit->families, state, own.rows.rows > 1 ? 1 : 0));
    }
    return true;
}

/* model gets the start's scorers, then the goal's. */
static bool fit_without(const Samples *samples, int roles, int fold, Matrix *model,
                        GError **error) {
    g_autofree Shown *shown = g_memdup2(samples->shown, samples->count * sizeof *shown);
    g_autofree float *counts = g_new0(float, SIDES *roles);
    g_auto(PictureEmissions) pictures = {0};
    for (int i = 0; i < samples->count; i++) {
        shown[i].weight = samples->folds[i] == fold ? 0 : shown[i].weight;
        counts[shown[i].label] += shown[i].weight;
    }
    if (!picture_emissions_fit(&pictures, matrix_rows(samples->rows, 0, samples->count), shown,
                               SIDES * roles, 1, error) ||
        !picture_emissions_shrink(&pictures, counts, error) ||
        !matrix_alloc(model, SIDES * roles, samples->rows.cols + 1, error))
        return false;
    for (int label = 0; label < model->rows; label++)
        picture_scorer(&pictures, label, 0, matrix_row(*model, label));
    return true;
}

static bool fit_both(const RecogniserFit *fit, int fold, Matrix *levels, Matrix *trends,
                     GError **error) {
    int roles = fit->families->role_count;
    return fit_without(&fit->levels, roles, fold, levels, error) &&
           fit_without(&fit->trends, roles, fold, trends, error);
}

static Matrix cues_of(const HeldOut *held_out, int action) {
    return matrix_rows(held_out->cues, CUES * action, CUES);
}

static bool hold_out(const RecogniserFit *fit, int fold, GError **error) {
    const Demonstrations *shown = fit->families->shown;
    int roles = fit->families->role_count;
    g_auto(Matrix) levels = {0}, trends = {0};
    if (!fit_both(fit, fold, &levels, &trends, error))
        return false;
    Recogniser recogniser = {fit->families, fit->centre};
    for (int side = 0; side < SIDES; side++) {
        recogniser.levels[side] = matrix_rows(levels, side * roles, roles);
        recogniser.trends[side] = matrix_rows(trends, side * roles, roles);
    }
    for (int state = 0; state < SIDES * shown->count; state++) {
        int action = state / SIDES;
        Side side = (Side)(state % SIDES);
        if (action_fold(&shown->actions[action]) != fold)
            continue;
        Observation clip = demonstrations_observation(shown, state);
        recogniser_cues(&recogniser, side, clip, fold, cues_of(&fit->held_out[side][CLIP], action));
        recogniser_cues(&recogniser, side, observation_still(clip, clip.rows.rows / 2), fold,
                        cues_of(&fit->held_out[side][STILL], action));
    }
    return true;
}

/* The first piece is the model of all the recordings, and the others hold a fold out. */
static bool fit_piece(int index, void *data, GError **error) {
    RecogniserFit *fit = data;
    return index ? hold_out(fit, index - 1, error)
                 : fit_both(fit, NO_FOLD, &fit->level_model, &fit->trend_model, error);
}

/* A role that no other fold has says nothing about the weights. */
static bool is_scored(const HeldOut *held_out, int action) {
    const Families *families = held_out->families;
    return action_fold(&families->shown->actions[action]) < held_out->folds &&
           matrix_row(cues_of(held_out, action), LEVEL)[families->role_of[action]] != 0;
}

/* The held-out roles' cross-entropy, and a pull toward the usual weights. */
static double held_out_loss(void *data, const float *weights, float *gradient) {
    const HeldOut *held_out = data;
    const Families *families = held_out->families;
    g_autofree float *chances = g_new(float, families->role_count);
    double loss = 0, count = USUAL_STRENGTH, slopes[CUES];
    for (int cue = 0; cue < CUES; cue++) {
        slopes[cue] = USUAL_STRENGTH * (weights[cue] - USUAL_WEIGHTS[cue]);
        loss += slopes[cue] * (weights[cue] - USUAL_WEIGHTS[cue]) / 2;
    }
    for (int action = 0; action < families->shown->count; action++) {
        if (!is_scored(held_out, action))
            continue;
        Matrix cues = cues_of(held_out, action);
        recogniser_chances(families, weights, cues, chances);
        loss -= logf(chances[families->role_of[action]] + FLT_MIN);
        chances[families->role_of[action]] -= 1;
        for (int cue = 0; cue < CUES; cue++)
            slopes[cue] += vector_dot(chances, matrix_row(cues, cue), cues.cols);
        count++;
    }
    for (int cue = 0; cue < CUES; cue++)
        gradient[cue] = (float)(slopes[cue] / count);
    return loss / count;
}

static double mean_lead(const HeldOut *held_out, const float *weights) {
    const Families *families = held_out->families;
    g_autofree float *chances = g_new(float, families->role_count);
    double sum = 0, count = DBL_MIN;
    for (int action = 0; action < families->shown->count && families->role_count > 1; action++) {
        if (!is_scored(held_out, action))
            continue;
        recogniser_chances(families, weights, cues_of(held_out, action), chances);
        int best = vector_argmax(chances, families->role_count);
        sum += logf(chances[best]);
        chances[best] = 0;
        sum -= logf(chances[vector_argmax(chances, families->role_count)] + FLT_MIN);
        count++;
    }
    return sum / count;
}

static bool fit_weights(HeldOut *held_out, float *weights, Job *job, GError **error) {
    memcpy(weights, USUAL_WEIGHTS, sizeof USUAL_WEIGHTS);
    if (!lbfgs_minimise((Objective){CUES, held_out_loss, held_out}, weights, MOST_ITERATIONS, job,
                        error))
        return false;
    double scale = MOST_LEAD / fmax(mean_lead(held_out, weights), MOST_LEAD);
    for (int cue = 0; cue < CUES; cue++)
        weights[cue] *= (float)scale;
    return true;
}

static bool store_side(RecogniserFit *fit, Side side, Tensors *tensors, Job *job, GError **error) {
    int roles = fit->families->role_count;
    float table[CUES * VIEWS];
    for (int view = 0; view < VIEWS; view++) {
        float weights[CUES];
        if (!fit_weights(&fit->held_out[side][view], weights, job, error))
            return false;
        for (int cue = 0; cue < CUES; cue++)
            table[cue * VIEWS + view] = weights[cue];
    }
    return tensors_put_copy(tensors, side_tensor(side, "weights").text,
                            (Matrix){CUES, VIEWS, table}, error) &&
           tensors_put_copy(tensors, side_tensor(side, "roles").text,
                            matrix_rows(fit->level_model, (int)side * roles, roles), error) &&
           tensors_put_copy(tensors, side_tensor(side, "trends").text,
                            matrix_rows(fit->trend_model, (int)side * roles, roles), error);
}

/* As many as give enough actions. With one recording, nothing can be held out. */
static int folds_wanted(const Demonstrations *shown) {
    int enough = 1 + ENOUGH_HELD_OUT * FOLDS / shown->count;
    return shown->recordings > 1 ? MIN(MIN(FOLDS, shown->recordings), enough) : 0;
}

bool recogniser_fit(const Families *families, Tensors *tensors, Job *job, GError **error) {
    g_auto(RecogniserFit) fit = {families};
    int folds = folds_wanted(families->shown);
    for (int i = 0; i < SIDES * VIEWS; i++) {
        HeldOut *held_out = &fit.held_out[i / VIEWS][i % VIEWS];
        *held_out = (HeldOut){families, .folds = folds};
        if (!matrix_alloc(&held_out->cues, CUES * families->shown->count, families->role_count,
                          error))
            return false;
    }
    return gather(&fit, error) &&
           job_parallel(job, "Fitting the emissions", 1 + folds, fit_piece, &fit, error) &&
           store_side(&fit, OPENING, tensors, job, error) &&
           store_side(&fit, CLOSING, tensors, job, error) &&
           tensors_put_copy(tensors, CENTRE_TENSOR, fit.centre, error);
}
