/* Walk-through's table of scores: as Algorithm 1 has it, and ours, which is the chance that one
 * observation is at some place of the trajectory and that another comes next. */
#include "plan/neural/mgail/mgail.h"

#include "math/linear.h"
#include "nn/choice.h"
#include "nn/shape.h"

#include <math.h>
#include <string.h>

enum { TRAJECTORIES = 32 };
/* A state's numbers are far from independent, so their evidence is weighed down by this. Towards
 * 1, all of a step's probability goes to the nearest state, as in the paper, and ties abound. */
static const float SHARPNESS = 0.1F;
/* No one transition can rule an order out. */
static const float LEAST_CHANCE = 1e-3F;
/* Added to a squared distance between unit rows, so that twins are not infinitely near. */
static const float LEAST_DISTANCE = 0.01F;

typedef struct {
    const Mgail *mgail;
    Node *context;
    int horizon;
    Node *states;  /* phi of each observation */
    Node *chances; /* pi in each of those states */
    Matrix places; /* [t][i] is the chance that observation i is the t-th */
    float *shares; /* room for a row of that */
} Walk;

static float distance_to(Gaussian next, int row, const float *state) {
    if (next.log_variance)
        return gaussian_row_surprise(next, row, state);
    return vector_squared_distance(matrix_row(next.mean->value, row), state, STATE_SIZE);
}

/* Shares `chance` out among the middle observations other than `from`, by how near each lies to
 * a predicted state. There must be one such. */
static void share_out(const Walk *walk, Gaussian next, int row, int from, float chance,
                      float *totals) {
    int count = walk->horizon + 1;
    for (int k = 0; k < count; k++)
        walk->shares[k] =
            k == 0 || k == from || k == walk->horizon
                ? -INFINITY
                : -SHARPNESS * distance_to(next, row, matrix_row(walk->states->value, k));
    vector_softmax(walk->shares, count);
    vector_add_scaled(totals, chance, walk->shares, count);
}

/* From states at place t. */
static Gaussian advance(const Walk *walk, Tape *tape, Node *states, Node *steps, int t) {
    return mgail_advance_all(walk->mgail, tape, states, steps, walk->context,
                             walk->horizon - t - 1);
}

/* Fills the places from trajectories that the policy plays out. */
static bool place_observations(const Walk *walk, Tape *tape, GError **error) {
    const Mgail *mgail = walk->mgail;
    Random random = random_seeded(0, 0);
    Node *contexts = nn_picked(tape, walk->context, NULL, TRAJECTORIES);
    Gaussian next = mgail_begin(mgail, tape, contexts, walk->horizon);
    walk->places.data[0] = 1;
    for (int t = 0; t + 1 < walk->horizon; t++) {
        Node *chances = policy_chances(tape, &mgail->policy, next.mean);
        if (!tape_check(tape, error))
            return false;
        int steps[TRAJECTORIES];
        draw_choices(chances->value, &random, steps);
        next = advance(walk, tape, next.mean,
                       nn_one_hot(tape, steps, TRAJECTORIES, mgail->network.steps), t);
        if (!tape_check(tape, error))
            return false;
        for (int r = 0; r < TRAJECTORIES; r++)
            share_out(walk, next, r, 0, 1.0F / TRAJECTORIES, matrix_row(walk->places, t + 1));
    }
    return true;
}

/* Adds the transitions that leave place t for another in the middle. */
static bool add_transitions(const Walk *walk, Tape *tape, int t, Matrix scores, GError **error) {
    tape_reset(tape);
    Gaussian next = advance(walk, tape, walk->states, walk->chances, t);
    if (!tape_check(tape, error))
        return false;
    for (int i = 1; i < walk->horizon; i++)
        share_out(walk, next, i, i, matrix_row(walk->places, t)[i], matrix_row(scores, i));
    return true;
}

static bool score(const Walk *walk, Tape *tape, Matrix scores, GError **error) {
    int horizon = walk->horizon;
    memset(scores.data, 0, matrix_size(scores) * sizeof(float));
    if (!place_observations(walk, tape, error))
        return false;
    for (int t = 1; t + 1 < horizon; t++)
        if (!add_transitions(walk, tape, t, scores, error))
            return false;
    /* The ends are fixed, so their neighbours' places say all. */
    for (int i = 1; i < horizon; i++) {
        matrix_row(scores, 0)[i] = matrix_row(walk->places, 1)[i];
        matrix_row(scores, i)[horizon] = matrix_row(walk->places, horizon - 1)[i];
    }
    for (size_t i = 0; i < matrix_size(scores); i++)
        scores.data[i] = logf(fmaxf(scores.data[i], 0) + LEAST_CHANCE);
    return true;
}

/* A state keeps little of what one moment shares with the next, such as where things lie. */
static void add_nearness(Matrix seen, float weight, Matrix scores) {
    matrix_normalise_rows(seen, 1);
    for (int i = 0; i < seen.rows; i++)
        for (int j = 0; j < seen.rows; j++) {
            float distance =
                vector_squared_distance(matrix_row(seen, i), matrix_row(seen, j), seen.cols);
            float *score = &matrix_row(scores, i)[j];
            *score = finite_score(*score - weight * logf(distance + LEAST_DISTANCE));
        }
}

/* seen gets the observations as the network sees them. */
static bool walk_begin(Walk *walk, Tape *tape, const Observation *observations, Node **seen,
                       GError **error) {
    const Mgail *mgail = walk->mgail;
    int count = walk->horizon + 1;
    walk->context = mgail_context(mgail, tape, observations[0], observations[count - 1], error);
    if (!walk->context)
        return false;
    *seen = network_see(&mgail->network, tape, observations, count);
    walk->states = linear_apply(tape, mgail->estimator, *seen);
    walk->chances = policy_chances(tape, &mgail->policy, walk->states);
    Node *places = nn_filled(tape, count, count, 0);
    walk->shares = tape_alloc(tape, count * sizeof(float));
    if (!tape_check(tape, error))
        return false;
    walk->places = places->value;
    return true;
}

bool mgail_score_transitions(const void *planner, const Observation *observations, int count,
                             Matrix scores, GError **error) {
    g_autoptr(Tape) tape = tape_new(NULL);
    g_autoptr(Tape) scratch = tape_new(NULL);
    Walk walk = {planner, .horizon = count - 1};
    Node *seen = NULL;
    if (!walk_begin(&walk, tape, observations, &seen, error) ||
        !score(&walk, scratch, scores, error))
        return false;
    add_nearness(seen->value, walk.mgail->nearness, scores);
    return true;
}

static int nearest_other(Matrix states, const float *state, int own) {
    int nearest = own;
    float least = INFINITY;
    for (int k = 0; k < states.rows; k++) {
        float distance = vector_squared_distance(matrix_row(states, k), state, STATE_SIZE);
        if (k != own && distance < least) {
            least = distance;
            nearest = k;
        }
    }
    return nearest;
}

/* Each observation gives 1 to the one nearest to where the policy leads from it. T needs a place,
 * and all but the start are taken to be half way. */
bool mgail_score_as_published(const void *planner, const Observation *observations, int count,
                              Matrix scores, GError **error) {
    g_autoptr(Tape) tape = tape_new(NULL);
    Walk walk = {planner, .horizon = count - 1};
    Node *seen = NULL;
    if (!walk_begin(&walk, tape, observations, &seen, error))
        return false;
    Node *from_start = advance(&walk, tape, walk.states, walk.chances, 0).mean;
    Node *from_middle = advance(&walk, tape, walk.states, walk.chances, walk.horizon / 2).mean;
    if (!tape_check(tape, error))
        return false;
    memset(scores.data, 0, matrix_size(scores) * sizeof(float));
    for (int i = 0; i < walk.horizon; i++) {
        const float *next = matrix_row((i ? from_middle : from_start)->value, i);
        matrix_row(scores, i)[nearest_other(walk.states->value, next, i)] = 1;
    }
    return true;
}
