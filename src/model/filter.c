#include "model/filter.h"

#include "math/linear.h"
#include "model/decode.h"

#include <math.h>
#include <string.h>

/* As in decode.c and posterior.c: the independent cells that a step counts as, and their bound. */
static const float EVIDENCE = 10, PLAIN_SEPARATION = 20;
/* The power of the transitions: without the future, the usual order must count for more. */
static const float ORDER_WEIGHT = 1.5F;
/* In a step's time: the probabilities that it is broken off, that the work turns backwards, and
 * that it then turns forwards again. */
static const float BREAKS_OFF = 0.05F, TURNS_BACK = 0.001F, TURNS_ON = 0.05F;
/* That a recording starts anywhere in the task, and that it starts backwards. */
static const float STARTS_ANYWHERE = 0.1F, STARTS_BACKWARDS = 0.02F;
/* That a pause follows a step where no recording has one. */
static const float UNSEEN_PAUSE = 0.02F;
/* The share of a phase that can move on in one cell; a step that is faster leaves from any phase.
 */
static const float FASTEST = 0.7F;
/* A still picture is little news, but some. */
static const float LEAST_EFFORT = 0.05F;
/* States stay this likely, so that any can be come back from. */
static const float FLOOR = 1e-12F;

/* A probability, and that times the cells since its label began. */
typedef struct {
    float share, aged;
} Mass;

struct Filter {
    const CausalModel *causal;
    int steps, phases; /* the latter of all steps, in both directions */
    CausalView view;
    /* The phases, and then in each direction the pause after each step and that before all. */
    Mass *now, *next;
    Matrix follows[DIRECTIONS]; /* as Dynamics.transitions, without logarithms or an end */
    float *entering, *along, *offset, *scores;
    Belief *beliefs;
};

static int pause_of(const Filter *filter, int direction, int step) {
    return filter->phases + direction * (filter->steps + 1) + step;
}

static int state_count(const Filter *filter) {
    return pause_of(filter, DIRECTIONS, 0);
}

static bool fit_follows(Filter *filter, int direction, GError **error) {
    Matrix logs = filter->causal->model->parameters.dynamics.transitions;
    Matrix *follows = &filter->follows[direction];
    int steps = filter->steps;
    if (!matrix_alloc(follows, steps + 1, steps + 1, error))
        return false;
    for (int from = steps; from >= 0; from--) {
        float *row = matrix_row(*follows, from), total = 1e-30F;
        for (int to = 0; to <= steps; to++)
            row[to] = expf(ORDER_WEIGHT * (direction == FORWARDS ? matrix_row(logs, from)[to]
                                                                 : matrix_row(logs, to)[from]));
        for (int to = 0; to < steps; to++) {
            row[to] += from < steps ? row[steps] * matrix_row(*follows, steps)[to] : 0;
            total += row[to] *= (float)(filter->causal->lengths[to] > 0);
        }
        for (int to = 0; to < steps; to++)
            row[to] /= total;
    }
    return true;
}

Filter *filter_new(const CausalModel *causal, GError **error) {
    Filter *filter = g_new(Filter, 1);
    *filter = (Filter){causal, causal->model->steps, causal_background(causal)};
    filter->now = g_new0(Mass, state_count(filter));
    filter->next = g_new0(Mass, state_count(filter));
    filter->entering = g_new(float, filter->steps);
    filter->along = g_new(float, causal->offsets.cols);
    filter->offset = g_new(float, causal->offsets.cols);
    filter->scores = g_new(float, filter->phases + 1);
    filter->beliefs = g_new0(Belief, filter->steps + 1);
    if (!fit_follows(filter, FORWARDS, error) || !fit_follows(filter, BACKWARDS, error)) {
        filter_free(filter);
        return NULL;
    }
    filter_reset(filter);
    return filter;
}

void filter_free(Filter *filter) {
    if (!filter)
        return;
    causal_view_clear(&filter->view);
    matrix_clear(&filter->follows[FORWARDS]);
    matrix_clear(&filter->follows[BACKWARDS]);
    g_free(filter->now);
    g_free(filter->next);
    g_free(filter->entering);
    g_free(filter->along);
    g_free(filter->offset);
    g_free(filter->scores);
    g_free(filter->beliefs);
    g_free(filter);
}

void filter_reset(Filter *filter) {
    const CausalModel *causal = filter->causal;
    causal_view_clear(&filter->view);
    filter->view = causal_view_of(causal);
    memset(filter->now, 0, state_count(filter) * sizeof(Mass));
    float pause = causal->lengths[filter->steps] > 0 ? 0.5F : 0;
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        float share = direction == FORWARDS ? 1 : STARTS_BACKWARDS;
        filter->now[pause_of(filter, direction, filter->steps)].share = share * pause;
        for (int step = 0; step < filter->steps; step++) {
            Mass *phases = &filter->now[causal_state(causal, direction, step, 0)];
            for (int phase = 0; causal->lengths[step] > 0 && phase < causal->phases; phase++)
                phases[phase].share = share * STARTS_ANYWHERE * DIRECTIONS / (float)filter->phases;
            phases[0].share +=
                share * (1 - pause) * matrix_row(filter->follows[direction], filter->steps)[step];
        }
    }
}

static void move(Mass *to, Mass from, float share) {
    to->share += share * from.share;
    to->aged += share * (from.aged + from.share);
}

/* Returns the probability that leaves the step for another. */
static float predict_step(Filter *filter, int direction, int step, float effort) {
    const CausalModel *causal = filter->causal;
    int phases = causal->phases, first = causal_state(causal, direction, step, 0);
    float length = fmaxf(causal->lengths[step], 1), speed = (float)phases / length;
    float pause = causal->lengths[filter->steps] > 0 ? causal->model->parameters.dynamics.pause
                                                     : UNSEEN_PAUSE;
    float onward = fminf(speed, FASTEST), leaving = 0;
    float early = fminf(BREAKS_OFF / length + (speed - onward) / (float)phases, 1 - FASTEST);
    float turn = effort * (direction == FORWARDS ? TURNS_BACK : TURNS_ON) / causal->length;
    for (int phase = 0; phase < phases; phase++) {
        Mass mass = filter->now[first + phase];
        bool last = phase + 1 == phases;
        float ends = early + (last ? onward : 0), advances = last ? 0 : effort * onward;
        /* A pause may begin however still the picture is. */
        float rests = ends * pause, leaves = ends * (1 - pause) * effort;
        move(&filter->next[first + phase], mass, fmaxf(1 - advances - rests - leaves - turn, 0));
        move(&filter->next[first + phase + !last], mass, advances);
        move(&filter->next[causal_state(causal, !direction, step, phases - 1 - phase)], mass, turn);
        filter->next[pause_of(filter, direction, step)].share += rests * mass.share;
        leaving += leaves * mass.share;
    }
    return leaving;
}

static void predict(Filter *filter, int direction, float effort, const float *favour) {
    int steps = filter->steps;
    float usual = filter->causal->lengths[steps];
    float resumes = effort / (1 + (usual > 0 ? usual : filter->causal->length));
    memset(filter->entering, 0, steps * sizeof(float));
    for (int from = 0; from <= steps; from++) {
        int pause = pause_of(filter, direction, from);
        float leaving = resumes * filter->now[pause].share +
                        (from < steps ? predict_step(filter, direction, from, effort) : 0);
        move(&filter->next[pause], filter->now[pause], 1 - resumes);
        if (leaving > 10 * FLOOR)
            vector_add_scaled(filter->entering, leaving,
                              matrix_row(filter->follows[direction], from), steps);
    }
    for (int step = 0; step < steps; step++)
        filter->next[causal_state(filter->causal, direction, step, 0)].share +=
            filter->entering[step] * (direction == FORWARDS ? favour[step] : 1);
}

/* The score of a cell that is only just like its state. Where no recording has a pause, background
 * stands for what is like no step, and gets this. */
static float unlike_score(const CausalModel *causal) {
    float likeness = UNLIKE * causal->model->usual.likeness;
    return causal->separation * fmaxf(likeness / CARRIES_OVER - 0.5F, 0);
}

static void observe(Filter *filter, const float *features, float effort) {
    const CausalModel *causal = filter->causal;
    Matrix axes = causal->model->view.axes;
    for (int a = 0; a < axes.rows; a++)
        filter->along[a] = vector_dot(matrix_row(axes, a), features, axes.cols);
    memset(filter->offset, 0, axes.rows * sizeof(float));
    for (int state = 0; state < state_count(filter); state++)
        if (filter->next[state].share > 1e-4F)
            vector_add_scaled(filter->offset, filter->next[state].share,
                              matrix_row(causal->offsets, MIN(state, filter->phases)), axes.rows);
    causal_view_add(&filter->view, filter->along, filter->offset, effort);
    float weight = EVIDENCE * effort / causal->length / (1 + causal->separation / PLAIN_SEPARATION);
    Matrix weights = causal->emissions.weights;
    for (int state = 0; state <= filter->phases; state++)
        filter->scores[state] =
            weight * (vector_dot(matrix_row(weights, state), filter->view.values, weights.cols) -
                      emissions_separation(&causal->emissions, state) / 2);
    if (causal->lengths[filter->steps] == 0)
        filter->scores[filter->phases] = weight * unlike_score(causal);
    vector_softmax(filter->scores, filter->phases + 1);
}

static void summarise(Filter *filter) {
    int phases = filter->causal->phases;
    memset(filter->beliefs, 0, (filter->steps + 1) * sizeof(Belief));
    for (int state = 0; state < state_count(filter); state++) {
        bool pause = state >= filter->phases, backwards = !pause && state >= filter->phases / 2;
        Belief *belief = &filter->beliefs[pause ? filter->steps : state / phases % filter->steps];
        Mass mass = filter->now[state];
        float through = ((float)(state % phases) + 0.5F) / (float)phases;
        belief->probability += mass.share;
        belief->backwards += backwards ? mass.share : 0;
        belief->through += mass.share * (backwards ? 1 - through : through);
        belief->age += mass.aged;
    }
    for (Belief *each = filter->beliefs; each <= filter->beliefs + filter->steps; each++) {
        float scale = 1 / (each->probability + 1e-30F);
        *each = (Belief){fminf(each->probability, 1), scale * each->backwards,
                         scale * each->through, 1 + scale * each->age};
    }
}

void filter_advance(Filter *filter, const float *features, float effort, const float *favour) {
    int states = state_count(filter);
    effort = fmaxf(effort, LEAST_EFFORT);
    memset(filter->next, 0, states * sizeof(Mass));
    predict(filter, FORWARDS, effort, favour);
    predict(filter, BACKWARDS, effort, favour);
    observe(filter, features, effort);
    float total = 0;
    for (int state = 0; state < states; state++) {
        float score = filter->scores[MIN(state, filter->phases)] + FLOOR;
        filter->now[state] =
            (Mass){score * filter->next[state].share, score * filter->next[state].aged};
        total += filter->now[state].share;
    }
    if (!(total > 0 && isfinite(total))) { /* from features too large to compute with */
        filter_reset(filter);
        total = 1;
    }
    for (Mass *mass = filter->now; mass < filter->now + states; mass++) {
        float share = mass->share / total;
        *mass = share >= FLOOR ? (Mass){share, mass->aged / total} : (Mass){share > 0 ? FLOOR : 0};
    }
    summarise(filter);
}

const Belief *filter_beliefs(const Filter *filter) {
    return filter->beliefs;
}
