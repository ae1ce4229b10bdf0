#include "plan/neural/ddn.h"

#include "math/linear.h"
#include "nn/choice.h"
#include "nn/shape.h"
#include "plan/neural/beam.h"

enum { MEMORY_SIZE = 64, HIDDEN_SIZE = 128 };
enum { BEAM_WIDTH = 128 };
/* States have length 1, and are made this long to be heard beside the memory. */
static const float STATE_SCALE = 4;
/* A plan's probability falls by e for each such squared distance from the goal. Towards 0 only
 * the distance counts, and an unlikely plan that ends near the goal by luck wins. */
static const float DISTANCE_SCALE = 0.04F;

static const Setting ddn_settings[] = {UPDATES_SETTING("ddn.updates"), {0}};

typedef struct {
    Network network;
    Mlp encoder;              /* f, from what is seen to a latent state x */
    Mlp forward;              /* T(x, a), the next state */
    Linear recurrent, choice; /* P(a | x, earlier steps), the conjugate dynamics */
} Ddn;

static bool declare(void *planner, const PlannerModel *model, GError **error G_GNUC_UNUSED) {
    Ddn *ddn = planner;
    Parameters *parameters = ddn->network.parameters;
    int steps = model->shown->steps;
    ddn->encoder = mlp_declare(parameters, "encoder", 2,
                               (const int[]){SEEN_SIZE, HIDDEN_SIZE, DDN_STATE_SIZE});
    ddn->forward = mlp_declare(parameters, "forward", 2,
                               (const int[]){DDN_STATE_SIZE + steps, HIDDEN_SIZE, DDN_STATE_SIZE});
    ddn->recurrent =
        linear_declare(parameters, "recurrent", DDN_STATE_SIZE + steps + MEMORY_SIZE, MEMORY_SIZE);
    ddn->choice = linear_declare(parameters, "choice", MEMORY_SIZE, steps);
    return true;
}

/* States have length 1, or the forward loss would shrink them to nothing. */
static Node *encode(const Ddn *ddn, Tape *tape, Node *seen) {
    return nn_normalise_rows(tape, mlp_apply(tape, &ddn->encoder, seen, NULL));
}

static Node *predict(const Ddn *ddn, Tape *tape, Node *states, Node *steps) {
    return mlp_apply(tape, &ddn->forward, nn_concat(tape, states, steps), NULL);
}

/* A thought is a state, and then the conjugate dynamics' memory of the steps that led to it. */
static Node *think(const Ddn *ddn, Tape *tape, Node *states, Node *steps, Node *memory) {
    Node *heard = nn_concat(tape, nn_scale(tape, states, STATE_SCALE), steps);
    Node *input = nn_concat(tape, heard, memory);
    return nn_concat(tape, states, nn_tanh(tape, linear_apply(tape, ddn->recurrent, input)));
}

static Node *first_thoughts(const Ddn *ddn, Tape *tape, Node *states, int rows) {
    return think(ddn, tape, states, nn_filled(tape, rows, ddn->network.steps, 0),
                 nn_filled(tape, rows, MEMORY_SIZE, 0));
}

static Node *states_of(Tape *tape, Node *thoughts) {
    return nn_columns(tape, thoughts, 0, DDN_STATE_SIZE);
}

static Node *memory_of(Tape *tape, Node *thoughts) {
    return nn_columns(tape, thoughts, DDN_STATE_SIZE, MEMORY_SIZE);
}

static Node *score_steps(const void *planner, Tape *tape, Node *thoughts, int t G_GNUC_UNUSED) {
    return linear_apply(tape, ((const Ddn *)planner)->choice, memory_of(tape, thoughts));
}

static Node *advance(const void *planner, Tape *tape, Node *thoughts, Node *steps,
                     int t G_GNUC_UNUSED) {
    Node *states = predict(planner, tape, states_of(tape, thoughts), steps);
    return think(planner, tape, states, steps, memory_of(tape, thoughts));
}

Node *ddn_loss(const void *planner, Tape *tape, const Examples *examples, Node *targets,
               float *figures) {
    const Batch *batch = &examples->batch;
    Node *starts = encode(planner, tape, batch_moment(batch, tape, examples->seen, 0));
    Node *thoughts[LIMIT_HORIZON + 1] = {first_thoughts(planner, tape, starts, batch->size)};
    for (int t = 0; t < batch->horizon; t++)
        thoughts[t + 1] = advance(planner, tape, thoughts[t],
                                  batch_moment(batch, tape, examples->steps.one_hot, t), t);
    Node *scores = score_steps(planner, tape, nn_stack(tape, thoughts, batch->horizon), 0);
    Node *conjugate = nn_cross_entropy(tape, scores, examples->steps.index);
    Node *predicted = states_of(tape, nn_stack(tape, thoughts + 1, batch->horizon));
    Node *forward = nn_scale(tape, nn_squared_error(tape, predicted, targets), DDN_STATE_SIZE);
    figures[0] = loss_value(conjugate);
    figures[1] = loss_value(forward);
    return nn_add(tape, conjugate, forward);
}

/* The targets are held still. With a gradient they would all drift to one point, which is easy to
 * predict and tells no goal from another. */
static Node *loss(const void *planner, Tape *tape, const Examples *examples, float *figures) {
    const Batch *batch = &examples->batch;
    Node *later = nn_rows(tape, examples->seen, batch->size, batch->horizon * batch->size);
    return ddn_loss(planner, tape, examples, nn_detach(tape, encode(planner, tape, later)),
                    figures);
}

const Imitator ddn_imitator = {
    .kind = {sizeof(Ddn), declare},
    .updates_setting = "ddn.updates",
    .usual_updates = 1500,
    .batch_size = 48,
    .rate = 0.004F,
    .curves = {"conjugate dynamics loss", "forward dynamics loss"},
    .loss = loss,
};

static Node *encode_observations(const Ddn *ddn, Tape *tape, const Observation *observations,
                                 int count) {
    return encode(ddn, tape, network_see(&ddn->network, tape, observations, count));
}

/* `last` has a row for each plan, which starts with the state that it ends in. */
static void weigh_by_goal(GArray *plans, Matrix last, const float *goal) {
    float scores[BEAM_WIDTH] = {0};
    for (int p = 0; p < last.rows; p++) {
        float distance = vector_squared_distance(matrix_row(last, p), goal, DDN_STATE_SIZE);
        double prior = log(g_array_index(plans, Plan, p).probability);
        scores[p] = finite_score((float)prior - distance / DISTANCE_SCALE);
    }
    vector_softmax(scores, last.rows);
    for (int p = 0; p < last.rows; p++)
        g_array_index(plans, Plan, p).probability = scores[p];
}

/* The conjugate dynamics proposes plans without knowing the goal, which then weighs them. */
static bool plan(const void *planner, const PlanQuery *query, GArray *plans, GError **error) {
    g_autoptr(Tape) tape = tape_new(NULL);
    Node *ends =
        encode_observations(planner, tape, (const Observation[]){query->start, query->goal}, 2);
    BeamModel model = {planner, score_steps, advance};
    Node *first = first_thoughts(planner, tape, nn_rows(tape, ends, 0, 1), 1);
    Node *last = beam_search(&model, tape, first, query->horizon, BEAM_WIDTH, plans, error);
    if (!last)
        return false;
    weigh_by_goal(plans, last->value, matrix_row(ends->value, 1));
    return true;
}

static bool score_transitions(const void *planner, const Observation *observations, int count,
                              Matrix scores, GError **error) {
    g_autoptr(Tape) tape = tape_new(NULL);
    Node *states = encode_observations(planner, tape, observations, count);
    Node *thoughts = first_thoughts(planner, tape, states, count);
    Node *chances = nn_softmax(tape, score_steps(planner, tape, thoughts, 0));
    Node *next = predict(planner, tape, states, chances);
    if (!tape_check(tape, error))
        return false;
    for (int i = 0; i < count; i++)
        for (int j = 0; j < count; j++)
            matrix_row(scores, i)[j] = finite_score(-vector_squared_distance(
                matrix_row(next->value, i), matrix_row(states->value, j), DDN_STATE_SIZE));
    return true;
}

static bool train(const PlannerProblem *problem, Tensors *tensors, json_t *curves, GError **error) {
    return imitator_train(&ddn_imitator, problem, tensors, curves, error);
}

static void *load(const PlannerModel *model, GError **error) {
    return network_load(&ddn_imitator.kind, model, error);
}

const Planner ddn_planner = {
    .name = "ddn",
    .settings = ddn_settings,
    .train = train,
    .load = load,
    .free = network_free,
    .plan = plan,
    .score_transitions = score_transitions,
};
