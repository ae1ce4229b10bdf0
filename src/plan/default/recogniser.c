#include "plan/default/recogniser.h"

#include "math/linear.h"
#include "math/logistic.h"

#include <math.h>
#include <string.h>

/* What is learned from each action: its glimpse's mean, single rows of the glimpse, rows from all
 * over the action, and rows of the pause that a start would be before, or a goal after. */
enum { GLIMPSE_STILLS = 5, INNER_STILLS = 4, PAUSE_STILLS = 2 };
enum { MOST_PER_ACTION = 1 + GLIMPSE_STILLS + INNER_STILLS + PAUSE_STILLS };
enum { MOST_SAMPLES = 30000 }; /* past this, each action gives a few of them in turn */
enum { FOLDS = 3, ALL_FOLDS = -1, ENOUGH_HELD_OUT = 1000 };

/* The penalty, for each action that a role has on average and each unit of squared length. */
static const double FIRST_PENALTY = 0.7 / 128;
/* It is divided by this, up to twice, while that recognises this share more of held-out actions. */
static const double PENALTY_STEP = 8, WORTHWHILE = 0.02;
enum { PENALTIES = 3 };
/* The likeliest role leads the next by at most this on average, in nats. Features often tell the
 * steps apart better in the training recordings, held out or not, than in any that come later. */
static const double MOST_LEAD[CLARITIES] = {2.5, 4.5};
/* A later glimpse that leads by as much as they do is seldom misread, though. So one is doubtful up
 * to this share of the first limit, and plain from the whole of it. */
static const float DOUBTFUL_SHARE = 0.5F;
enum { SHARPNESS_TRIES = 24 };
static const double SHARPNESS_STEP = 0.85;
/* No role is ever ruled out by looks alone. */
static const float LEAST_RATIO = 1e-5F;

typedef struct {
    const Families *families;
    Side side;
    Job *job;
    Matrix rows; /* with room for more than count */
    int count;
    int *roles, *folds;
    float *weights;
} Samples;

static void samples_clear(Samples *samples) {
    matrix_clear(&samples->rows);
    g_free(samples->roles);
    g_free(samples->folds);
    g_free(samples->weights);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Samples, samples_clear)

/* The mean of the rows, each counting more than the last on the way into the action. Those at its
 * edge still show the action beside it. */
static void pool(Glimpse glimpse, Side side, float *mean) {
    Matrix rows = glimpse.rows;
    float total = (float)rows.rows * (float)(rows.rows + 1) / 2;
    memset(mean, 0, rows.cols * sizeof(float));
    for (int i = 0; i < rows.rows; i++)
        vector_add_scaled(mean, (float)(side == OPENING ? i + 1 : rows.rows - i) / total,
                          matrix_row(rows, i), rows.cols);
}

static Glimpse still_at(const Action *action, double time) {
    return glimpse_still((Glimpse){action->source->features}, recording_row(action->source, time));
}

/* The far end of the pause beside an action. */
static double pause_limit(const Demonstrations *shown, const Action *action, Side side) {
    if (side == CLOSING)
        return action->remaining > 1 ? action[1].start : action->source->end;
    return action > shown->actions && action[-1].remaining > 1 ? action[-1].end
                                                               : action->source->start;
}

/* Fills glimpses, and returns how many. */
static int views_of(const Demonstrations *shown, int index, Side side, Glimpse *glimpses) {
    const Action *action = &shown->actions[index];
    Glimpse own = glimpses[0] = demonstrations_glimpse(shown, 2 * index + (int)side);
    int count = 1;
    for (int i = 0; i < GLIMPSE_STILLS; i++)
        glimpses[count++] = glimpse_still(own, i * (own.rows.rows - 1) / (GLIMPSE_STILLS - 1));
    for (int i = 1; i <= INNER_STILLS; i++)
        glimpses[count++] = still_at(action, action->start + (action->end - action->start) * i /
                                                                 (INNER_STILLS + 1));
    double limit = pause_limit(shown, action, side), half_row = 0.5 / action->source->rate;
    double from = side == OPENING ? limit : action->end,
           to = side == OPENING ? action->start : limit;
    if (to - from >= 2 * half_row) {
        glimpses[count++] = still_at(action, side == OPENING ? from + half_row : to - half_row);
        glimpses[count++] = still_at(action, (from + to) / 2);
    }
    return count;
}

static bool gather(Samples *samples, GError **error) {
    const Demonstrations *shown = samples->families->shown;
    int each = CLAMP(MOST_SAMPLES / shown->count, 1, MOST_PER_ACTION), most = each * shown->count;
    if (!matrix_alloc(&samples->rows, most, shown->width, error) ||
        !(samples->roles = alloc_new(int, most, error)) ||
        !(samples->folds = alloc_new(int, most, error)) ||
        !(samples->weights = alloc_new(float, most, error)))
        return false;
    for (int i = 0; i < shown->count; i++) {
        Glimpse glimpses[MOST_PER_ACTION];
        int count = views_of(shown, i, samples->side, glimpses), taken = MIN(count, each);
        for (int j = 0; j < taken; j++) {
            int at = samples->count++;
            pool(glimpses[(i + j * count / taken) % count], samples->side,
                 matrix_row(samples->rows, at));
            samples->roles[at] = samples->families->role_of[i];
            samples->folds[at] = shown->actions[i].recording % FOLDS;
            samples->weights[at] = 1 / (float)taken;
        }
    }
    return true;
}

/* Leaves one fold out. The roles' shares are then taken out of the intercepts, so that a score is
 * the log of a likelihood ratio. */
static bool fit_without(const Samples *samples, int fold, double penalty, Matrix *model,
                        GArray *trace, GError **error) {
    int roles = samples->families->role_count;
    g_autofree float *weights = alloc_new(float, samples->count + roles, error);
    if (!weights)
        return false;
    float *shares = weights + samples->count;
    for (int i = 0; i < samples->count; i++) {
        weights[i] = samples->folds[i] == fold ? 0 : samples->weights[i];
        shares[samples->roles[i]] += weights[i];
    }
    LogisticProblem problem = {matrix_rows(samples->rows, 0, samples->count),
                               samples->roles,
                               weights,
                               roles,
                               penalty,
                               trace};
    if (!logistic_fit(problem, model, samples->job, error))
        return false;
    for (int role = 0; role < roles; role++)
        matrix_row(*model, role)[model->cols - 1] -= logf(fmaxf(shares[role], 1));
    return true;
}

static void score_glimpse(Matrix model, Side side, Glimpse glimpse, float *scores) {
    g_autofree float *mean = g_new(float, glimpse.rows.cols);
    pool(glimpse, side, mean);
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
    int count, right; /* right counts both views */
} Trial;

static void trial_clear(Trial *trial) {
    for (int view = 0; view < VIEWS; view++)
        matrix_clear(&trial->scores[view]);
    g_free(trial->roles);
    *trial = (Trial){0};
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trial, trial_clear)

static void try_action(Trial *trial, const Samples *samples, Matrix model, int index) {
    Glimpse clip = demonstrations_glimpse(samples->families->shown, 2 * index + (int)samples->side);
    int role = trial->roles[trial->count] = samples->families->role_of[index];
    for (int view = 0; view < VIEWS; view++) {
        float *scores = matrix_row(trial->scores[view], trial->count);
        score_glimpse(model, samples->side,
                      view == CLIP ? clip : glimpse_still(clip, clip.rows.rows / 2), scores);
        trial->right += vector_argmax(scores, model.rows) == role;
    }
    trial->count++;
}

/* With one recording, nothing can be held out. */
static bool run_trial(Trial *trial, const Samples *samples, double penalty, GError **error) {
    const Demonstrations *shown = samples->families->shown;
    g_auto(Matrix) model = {0};
    if (!(trial->roles = alloc_new(int, shown->count, error)))
        return false;
    for (int view = 0; view < VIEWS; view++)
        if (!matrix_alloc(&trial->scores[view], shown->count, samples->families->role_count, error))
            return false;
    for (int fold = 0; fold < MIN(FOLDS, shown->recordings) && trial->count < ENOUGH_HELD_OUT;
         fold++) {
        if (!fit_without(samples, shown->recordings > 1 ? fold : ALL_FOLDS, penalty, &model, NULL,
                         error))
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
static float best_sharpness(const Trial *trial, const Families *families, int clarity, int view) {
    Matrix scores = matrix_rows(trial->scores[view], 0, trial->count);
    g_autofree float *chances = g_new(float, scores.cols);
    double sharpness = MOST_LEAD[clarity] / fmax(mean_lead(scores), FLT_EPSILON), best = 0,
           top = -INFINITY;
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

bool recogniser_fit(Recogniser *recogniser, const Families *families, Side side, GArray *trace,
                    Job *job, GError **error) {
    g_auto(Samples) samples = {families, side, job};
    recogniser->side = side;
    if (!gather(&samples, error) || !matrix_alloc(&recogniser->sharpness, CLARITIES, VIEWS, error))
        return false;
    double penalty = FIRST_PENALTY * families->shown->count / families->role_count *
                     matrix_mean_square_length(matrix_rows(samples.rows, 0, samples.count));
    double chosen = penalty, accuracy = -1;
    for (int i = 0; i < PENALTIES && accuracy + WORTHWHILE <= 1; i++, penalty /= PENALTY_STEP) {
        g_auto(Trial) trial = {0};
        if (!run_trial(&trial, &samples, penalty, error))
            return false;
        double reached = (double)trial.right / (VIEWS * trial.count);
        if (reached < accuracy + WORTHWHILE)
            break;
        accuracy = reached;
        chosen = penalty;
        for (int clarity = 0; clarity < CLARITIES; clarity++)
            for (int view = 0; view < VIEWS; view++)
                matrix_row(recogniser->sharpness, clarity)[view] =
                    best_sharpness(&trial, families, clarity, view);
    }
    return fit_without(&samples, ALL_FOLDS, chosen, &recogniser->model, trace, error);
}

static float sharpness_for(Recogniser recogniser, int view, const float *scores) {
    float doubtful = matrix_row(recogniser.sharpness, DOUBTFUL)[view];
    float plain = matrix_row(recogniser.sharpness, PLAIN)[view];
    float share = doubtful * lead_of(scores, recogniser.model.rows) / (float)MOST_LEAD[DOUBTFUL];
    float plainness = fminf(1, fmaxf(0, (share - DOUBTFUL_SHARE) / (1 - DOUBTFUL_SHARE)));
    return doubtful + plainness * (plain - doubtful);
}

void recogniser_apply(Recogniser recogniser, const Families *families, Glimpse glimpse, bool wary,
                      float *ratios) {
    score_glimpse(recogniser.model, recogniser.side, glimpse, ratios);
    int view = glimpse.rows.rows > 1 ? CLIP : STILL;
    to_chances(families,
               wary ? matrix_row(recogniser.sharpness, DOUBTFUL)[view]
                    : sharpness_for(recogniser, view, ratios),
               ratios);
    for (int role = 0; role < families->role_count; role++)
        ratios[role] = fmaxf(ratios[role] / role_share(families, role), LEAST_RATIO);
}
