#include "plan/default/recogniser.h"

#include "math/linear.h"
#include "math/logistic.h"
#include "model/pictures.h"

#include <math.h>
#include <string.h>

/* What is learned from each action: its observation's mean, single rows of the observation, rows
 * from all over the action, and rows of the pause that a start would be before, or a goal after. */
enum { OBSERVATION_STILLS = 5, INNER_STILLS = 4, PAUSE_STILLS = 2 };
enum { MOST_PER_ACTION = 1 + OBSERVATION_STILLS + INNER_STILLS + PAUSE_STILLS };
enum { MOST_SAMPLES = 30000 }; /* past this, each action gives a few of them in turn */
enum { FOLDS = 3, ALL_FOLDS = -1, ENOUGH_HELD_OUT = 1000 };

/* The likeliest role leads the next by at most this on average, in nats. Features often tell the
 * steps apart better in the training recordings, held out or not, than in any that come later. */
static const double MOST_LEAD = 4.5;
enum { SHARPNESS_TRIES = 24 };
static const double SHARPNESS_STEP = 0.85;
/* No role is ever ruled out by its score alone. */
static const float LEAST_RATIO = 1e-5F;

typedef struct {
    const Families *families;
    Side side;
    Matrix rows; /* with room for more than count */
    int count;
    Shown *shown;
    int *folds;
} Samples;

static void samples_clear(Samples *samples) {
    matrix_clear(&samples->rows);
    g_free(samples->shown);
    g_free(samples->folds);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Samples, samples_clear)

/* The mean of the rows, each counting more than the last on the way into the action. Those at its
 * edge still show the action beside it. */
static void pool(Observation observation, Side side, float *mean) {
    Matrix rows = observation.rows;
    float total = (float)rows.rows * (float)(rows.rows + 1) / 2;
    memset(mean, 0, rows.cols * sizeof(float));
    for (int i = 0; i < rows.rows; i++)
        vector_add_scaled(mean, (float)(side == OPENING ? i + 1 : rows.rows - i) / total,
                          matrix_row(rows, i), rows.cols);
}

static Observation still_at(const Action *action, double time) {
    return observation_still((Observation){action->source->features},
                             recording_row(action->source, time));
}

/* The far end of the pause beside an action. */
static double pause_limit(const Demonstrations *shown, const Action *action, Side side) {
    if (side == CLOSING)
        return action->remaining > 1 ? action[1].start : action->source->end;
    return action > shown->actions && action[-1].remaining > 1 ? action[-1].end
                                                               : action->source->start;
}

/* Fills observations, and returns how many. */
static int views_of(const Demonstrations *shown, int index, Side side, Observation *observations) {
    const Action *action = &shown->actions[index];
    Observation own = observations[0] = demonstrations_observation(shown, 2 * index + (int)side);
    int count = 1;
    for (int i = 0; i < OBSERVATION_STILLS; i++)
        observations[count++] =
            observation_still(own, i * (own.rows.rows - 1) / (OBSERVATION_STILLS - 1));
    for (int i = 1; i <= INNER_STILLS; i++)
        observations[count++] = still_at(action, action->start + (action->end - action->start) * i /
                                                                     (INNER_STILLS + 1));
    double limit = pause_limit(shown, action, side), half_row = 0.5 / action->source->rate;
    double from = side == OPENING ? limit : action->end,
           to = side == OPENING ? action->start : limit;
    if (to - from >= 2 * half_row) {
        observations[count++] = still_at(action, side == OPENING ? from + half_row : to - half_row);
        observations[count++] = still_at(action, (from + to) / 2);
    }
    return count;
}

static bool gather(Samples *samples, GError **error) {
    const Demonstrations *shown = samples->families->shown;
    int each = CLAMP(MOST_SAMPLES / shown->count, 1, MOST_PER_ACTION), most = each * shown->count;
    if (!matrix_alloc(&samples->rows, most, shown->width, error) ||
        !(samples->shown = alloc_new(Shown, most, error)) ||
        !(samples->folds = alloc_new(int, most, error)))
        return false;
    for (int i = 0; i < shown->count; i++) {
        Observation observations[MOST_PER_ACTION];
        int count = views_of(shown, i, samples->side, observations), taken = MIN(count, each);
        for (int j = 0; j < taken; j++) {
            int at = samples->count++;
            pool(observations[(i + j * count / taken) % count], samples->side,
                 matrix_row(samples->rows, at));
            samples->shown[at] = (Shown){samples->families->role_of[i], 0, 1 / (float)taken};
            samples->folds[at] = shown->actions[i].recording % FOLDS;
        }
    }
    return true;
}

/* Leaves one fold out. */
static bool fit_without(const Samples *samples, int fold, Matrix *model, GError **error) {
    int roles = samples->families->role_count;
    g_autofree Shown *shown = g_memdup2(samples->shown, samples->count * sizeof *shown);
    g_auto(PictureEmissions) pictures = {0};
    for (int i = 0; i < samples->count; i++)
        shown[i].weight = samples->folds[i] == fold ? 0 : shown[i].weight;
    if (!picture_emissions_fit(&pictures, matrix_rows(samples->rows, 0, samples->count), shown,
                               roles, 1, error) ||
        !matrix_alloc(model, roles, samples->rows.cols + 1, error))
        return false;
    for (int role = 0; role < roles; role++)
        picture_scorer(&pictures, role, 0, matrix_row(*model, role));
    return true;
}

static void score_observation(Matrix model, Side side, Observation observation, float *scores) {
    g_autofree float *mean = g_new(float, observation.rows.cols);
    pool(observation, side, mean);
    logistic_scores(model, mean, scores);
}

/* Turns scores into the roles' probabilities. */
static void to_chances(const Families *families, double sharpness, float *scores) {
    for (int role = 0; role < families->role_count; role++)
        scores[role] = (float)sharpness * scores[role] + logf((float)families->roles[role].count);
    vector_softmax(scores, families->role_count);
}

/* The scores of actions under models that did not see their recordings. */
typedef struct {
    Matrix scores[VIEWS];
    int *roles;
    int count;
} Trial;

static void trial_clear(Trial *trial) {
    for (int view = 0; view < VIEWS; view++)
        matrix_clear(&trial->scores[view]);
    g_free(trial->roles);
    *trial = (Trial){0};
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trial, trial_clear)

static void try_action(Trial *trial, const Samples *samples, Matrix model, int index) {
    Observation clip =
        demonstrations_observation(samples->families->shown, 2 * index + (int)samples->side);
    trial->roles[trial->count] = samples->families->role_of[index];
    for (int view = 0; view < VIEWS; view++) {
        float *scores = matrix_row(trial->scores[view], trial->count);
        score_observation(model, samples->side,
                          view == CLIP ? clip : observation_still(clip, clip.rows.rows / 2),
                          scores);
    }
    trial->count++;
}

/* With one recording, nothing can be held out. */
static bool run_trial(Trial *trial, const Samples *samples, GError **error) {
    const Demonstrations *shown = samples->families->shown;
    g_auto(Matrix) model = {0};
    if (!(trial->roles = alloc_new(int, shown->count, error)))
        return false;
    for (int view = 0; view < VIEWS; view++)
        if (!matrix_alloc(&trial->scores[view], shown->count, samples->families->role_count, error))
            return false;
    for (int fold = 0; fold < MIN(FOLDS, shown->recordings) && trial->count < ENOUGH_HELD_OUT;
         fold++) {
        if (!fit_without(samples, shown->recordings > 1 ? fold : ALL_FOLDS, &model, error))
            return false;
        for (int i = 0; i < shown->count; i++)
            if (shown->actions[i].recording % FOLDS == fold)
                try_action(trial, samples, model, i);
    }
    return true;
}

static float lead_of(const float *scores, int roles) {
    int best = vector_argmax(scores, roles);
    float second = -INFINITY;
    for (int role = 0; role < roles; role++)
        second = role == best ? second : fmaxf(second, scores[role]);
    return scores[best] - second;
}

static double mean_lead(Matrix scores) {
    double sum = 0;
    for (int i = 0; i < scores.rows; i++)
        sum += lead_of(matrix_row(scores, i), scores.cols);
    return sum / scores.rows;
}

/* The one that gives held-out actions' roles the most probability, within MOST_LEAD. */
static float best_sharpness(const Trial *trial, const Families *families, int view) {
    Matrix scores = matrix_rows(trial->scores[view], 0, trial->count);
    g_autofree float *chances = g_new(float, scores.cols);
    double sharpness = MOST_LEAD / fmax(mean_lead(scores), FLT_EPSILON), best = 0, top = -INFINITY;
    for (int i = 0; i < SHARPNESS_TRIES; i++, sharpness *= SHARPNESS_STEP) {
        double likelihood = 0;
        for (int j = 0; j < scores.rows; j++) {
            memcpy(chances, matrix_row(scores, j), scores.cols * sizeof(float));
            to_chances(families, sharpness, chances);
            likelihood += logf(chances[trial->roles[j]] + LEAST_RATIO);
        }
        best = likelihood > top ? sharpness : best;
        top = fmax(top, likelihood);
    }
    return (float)best;
}

bool recogniser_fit(Recogniser *recogniser, const Families *families, Side side, GError **error) {
    g_auto(Samples) samples = {families, side};
    recogniser->side = side;
    if (!gather(&samples, error) || !matrix_alloc(&recogniser->sharpness, 1, VIEWS, error))
        return false;
    g_auto(Trial) trial = {0};
    if (!run_trial(&trial, &samples, error))
        return false;
    for (int view = 0; view < VIEWS; view++)
        recogniser->sharpness.data[view] = best_sharpness(&trial, families, view);
    return fit_without(&samples, ALL_FOLDS, &recogniser->model, error);
}

void recogniser_apply(Recogniser recogniser, const Families *families, Observation observation,
                      float *ratios) {
    score_observation(recogniser.model, recogniser.side, observation, ratios);
    to_chances(families, recogniser.sharpness.data[observation.rows.rows > 1 ? CLIP : STILL],
               ratios);
    for (int role = 0; role < families->role_count; role++)
        ratios[role] = fmaxf(ratios[role] / role_share(families, role), LEAST_RATIO);
}
