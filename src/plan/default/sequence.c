#include "plan/default/sequence.h"

#include "base/limits.h"
#include "math/lbfgs.h"
#include "math/linear.h"

#include <math.h>
#include <string.h>

/* The weights are rows of K + 1 scores: a block of K rows for each way in which a role can be in
 * the history, then one row that always counts. After them come those that all roles share. */
enum { LAST, SECOND_LAST, OLDER, ANYWHERE, BLOCKS };
/* The value of a block's feature. A lower one is penalised more, and so learns more slowly. */
static const float BLOCK_VALUES[BLOCKS] = {1, 0.5F, 0.3F, 0.5F};
/* Shared: coming back to the role of 1, 2, 3 or more steps ago; doing one a third time in a row;
 * and repeating what followed the last role before. */
enum { RETURN, RETURN_LAGS = 4, THIRD_IN_A_ROW = RETURN_LAGS, SAME_SEQUEL, SHARED_WEIGHTS };

/* A plan starts anywhere, so each action is predicted from histories of several lengths. */
static const int HISTORY_LENGTHS[] = {1, 2, 3, 4, 8, LIMIT_HORIZON};
/* A family of few actions may divide its penalty, up to twice, while that predicts its held-out
 * recordings better: a few that all keep one order should leave little to other orders. */
static const double FIRST_PENALTY = 2, PENALTY_STEP = 4;
enum { PENALTIES = 3, FEW_ACTIONS = 300, FOLDS = 3, NO_FOLD = -1 };
enum { MOST_ITERATIONS = 60 };

typedef struct {
    int rows, bonuses;
    struct {
        int first; /* weight */
        float value;
    } row[2 * LIMIT_HORIZON + 3];
    struct {
        int role, weight;
    } bonus[2 * LIMIT_HORIZON];
} Features;

int sequence_size(int roles) {
    return (BLOCKS * roles + 1) * (roles + 1) + SHARED_WEIGHTS;
}

static void add_row(Features *features, int roles, int row, float value) {
    features->row[features->rows].first = row * (roles + 1);
    features->row[features->rows++].value = value;
}

static void add_bonus(Features *features, int roles, int role, int shared) {
    features->bonus[features->bonuses].role = role;
    features->bonus[features->bonuses++].weight = sequence_size(roles) - SHARED_WEIGHTS + shared;
}

static bool is_first(const int *history, int index) {
    for (int i = 0; i < index; i++)
        if (history[i] == history[index])
            return false;
    return true;
}

static void describe(Features *features, int roles, const int *history, int length) {
    int last = history[length - 1];
    features->rows = features->bonuses = 0;
    for (int i = 0; i < length; i++)
        if (is_first(history, i))
            add_row(features, roles, ANYWHERE * roles + history[i], BLOCK_VALUES[ANYWHERE]);
    for (int i = 0; i < features->rows; i++)
        features->row[i].value /= sqrtf((float)features->rows);
    add_row(features, roles, BLOCKS * roles, 1);
    for (int i = 0; i < length; i++) {
        int lag = length - i, block = MIN(lag - 1, OLDER);
        if (block != OLDER || is_first(history, i))
            add_row(features, roles, block * roles + history[i], BLOCK_VALUES[block]);
        bool twice = lag == 1 && i > 0 && history[i - 1] == last;
        add_bonus(features, roles, history[i],
                  twice ? THIRD_IN_A_ROW : RETURN + MIN(lag, RETURN_LAGS) - 1);
        if (lag > 1 && history[i] == last)
            add_bonus(features, roles, history[i + 1], SAME_SEQUEL);
    }
}

static void score(SequenceModel model, const Features *features, float *scores) {
    memset(scores, 0, (model.roles + 1) * sizeof(float));
    for (int i = 0; i < features->rows; i++)
        vector_add_scaled(scores, features->row[i].value, model.weights + features->row[i].first,
                          model.roles + 1);
    for (int i = 0; i < features->bonuses; i++)
        scores[features->bonus[i].role] += model.weights[features->bonus[i].weight];
}

void sequence_next(SequenceModel model, const int *history, int length, float *chances) {
    Features features;
    describe(&features, model.roles, history, length);
    score(model, &features, chances);
    vector_softmax(chances, model.roles + 1);
}

/* The family's recordings one after another, each followed by K. */
typedef struct {
    int roles;
    GArray *text;
    double penalty;
    int fold; /* the recordings whose number leaves this remainder are held out */
} Examples;

/* Adds the example's slopes to the gradient, and returns its cross-entropy. */
static double learn_example(SequenceModel model, const int *next, int length, float *gradient) {
    Features features;
    float slopes[LIMIT_STEPS + 1];
    describe(&features, model.roles, next - length, length);
    score(model, &features, slopes);
    double own = slopes[*next], loss = vector_softmax(slopes, model.roles + 1) - own;
    slopes[*next] -= 1;
    for (int i = 0; i < features.rows; i++)
        vector_add_scaled(gradient + features.row[i].first, features.row[i].value, slopes,
                          model.roles + 1);
    for (int i = 0; i < features.bonuses; i++)
        gradient[features.bonus[i].weight] += slopes[features.bonus[i].role];
    return loss;
}

/* The summed cross-entropy of the held-out recordings, or of the others. */
static double read_text(const Examples *examples, bool held_out, const float *weights,
                        float *gradient) {
    const int *text = (const int *)examples->text->data;
    double loss = 0;
    for (int i = 0, known = 0, recording = 0; i < (int)examples->text->len; i++) {
        int most = (recording % FOLDS == examples->fold) == held_out ? known : 0;
        for (int h = 0, length = 0; h < (int)G_N_ELEMENTS(HISTORY_LENGTHS) && length < most; h++) {
            length = MIN(most, HISTORY_LENGTHS[h]);
            loss += learn_example((SequenceModel){examples->roles, weights}, text + i, length,
                                  gradient);
        }
        known = text[i] == examples->roles ? 0 : known + 1;
        recording += known == 0;
    }
    return loss;
}

static double mean_loss(void *data, const float *weights, float *gradient) {
    const Examples *examples = data;
    int size = sequence_size(examples->roles);
    double count = (double)examples->text->len * G_N_ELEMENTS(HISTORY_LENGTHS);
    for (int i = 0; i < size; i++)
        gradient[i] = (float)examples->penalty * weights[i];
    double loss = read_text(examples, false, weights, gradient) +
                  examples->penalty * vector_dot(weights, weights, size) / 2;
    for (int i = 0; i < size; i++)
        gradient[i] /= (float)count;
    return loss / count;
}

static bool minimise(Examples *examples, float *weights, GArray *trace, Job *job, GError **error) {
    Objective objective = {sequence_size(examples->roles), mean_loss, examples, trace};
    return lbfgs_minimise(objective, weights, MOST_ITERATIONS, job, error);
}

static bool choose_penalty(Examples *examples, Job *job, GError **error) {
    g_auto(Matrix) room = {0}; /* the weights, and a gradient that is not needed */
    Examples trial = *examples;
    double least = INFINITY;
    for (int i = 0; i < PENALTIES; i++, trial.penalty /= PENALTY_STEP) {
        double loss = 0;
        for (trial.fold = 0; trial.fold < FOLDS; trial.fold++) {
            if (!matrix_alloc(&room, 2, sequence_size(trial.roles), error) ||
                !minimise(&trial, room.data, NULL, job, error))
                return false;
            loss += read_text(&trial, true, room.data, matrix_row(room, 1));
        }
        if (loss >= least)
            break;
        least = loss;
        examples->penalty = trial.penalty;
    }
    return true;
}

bool sequence_fit(const Families *families, int family, Direction direction, float *weights,
                  GArray *trace, Job *job, GError **error) {
    const Demonstrations *shown = families->shown;
    Family own = families->families[family];
    g_autoptr(GArray) text = g_array_new(false, false, sizeof(int));
    for (int first = 0; first < shown->count; first += shown->actions[first].remaining) {
        int length = shown->actions[first].remaining;
        if (families->roles[families->role_of[first]].family != family)
            continue;
        for (int t = 0; t < length; t++) {
            int action = first + (direction == FORWARD ? t : length - 1 - t);
            int role = families->role_of[action] - own.first_role;
            g_array_append_val(text, role);
        }
        g_array_append_val(text, own.roles);
    }
    Examples examples = {own.roles, text, FIRST_PENALTY, NO_FOLD};
    return (text->len > FEW_ACTIONS || choose_penalty(&examples, job, error)) &&
           minimise(&examples, weights, trace, job, error);
}
