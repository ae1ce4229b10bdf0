#include "plan/neural/upn.h"

#include "nn/choice.h"
#include "nn/shape.h"
#include "plan/neural/beam.h"

enum { LATENT_SIZE = 32, HIDDEN_SIZE = 64, ENCODER_SIZE = 128 };
/* Steps of gradient descent on a plan. Training unrolls them all, so its time grows with this. */
enum { DESCENTS = 4 };
/* Times the number of steps, since the softmax of an undecided plan divides slopes by that. */
static const float DESCENT_RATE = 0.25F;

static const Setting upn_settings[] = {UPDATES_SETTING("upn.updates"), {0}};

static bool declare(void *planner, const PlannerModel *model, GError **error G_GNUC_UNUSED) {
    Upn *upn = planner;
    Parameters *parameters = upn->network.parameters;
    upn->encoder =
        mlp_declare(parameters, "encoder", 2, (const int[]){SEEN_SIZE, ENCODER_SIZE, LATENT_SIZE});
    upn->from_state = linear_declare(parameters, "dynamics.state", LATENT_SIZE, HIDDEN_SIZE);
    upn->from_step = parameters_declare(parameters, "dynamics.step", "weight", model->shown->steps,
                                        HIDDEN_SIZE, 1);
    upn->result = linear_declare(parameters, "dynamics.result", HIDDEN_SIZE, LATENT_SIZE);
    return true;
}

/* A plan played out by the dynamics. */
typedef struct {
    int size, horizon;
    Node *chances; /* the softmax of its scores */
    Node *hidden[LIMIT_HORIZON];
    Node *outcome;
} Playout;

/* Neither node may be NULL. */
static Playout play_out(const Upn *upn, Tape *tape, Node *starts, Node *scores) {
    int size = starts->value.rows;
    Playout playout = {size, scores->value.rows / size, nn_softmax(tape, scores), {0}, starts};
    Node *pushes = nn_linear(tape, playout.chances, tape_parameter(tape, upn->from_step), NULL);
    for (int t = 0; t < playout.horizon; t++) {
        Node *own = linear_apply(tape, upn->from_state, playout.outcome);
        playout.hidden[t] = nn_tanh(tape, nn_add(tape, own, nn_rows(tape, pushes, t * size, size)));
        playout.outcome =
            nn_add(tape, playout.outcome, linear_apply(tape, upn->result, playout.hidden[t]));
    }
    return playout;
}

Node *upn_outcome(const Upn *upn, Tape *tape, Node *starts, Node *scores) {
    return starts && scores ? play_out(upn, tape, starts, scores).outcome : NULL;
}

/* p * (slope - the mean of the slope under p) */
static Node *back_through_softmax(Tape *tape, Node *chances, Node *slope, int steps) {
    Node *weighted = nn_multiply(tape, chances, slope);
    Node *means = nn_dots(tape, weighted, nn_filled(tape, 1, steps, 1));
    Node *spread = nn_dots(tape, means, nn_filled(tape, steps, 1, 1));
    return nn_add_scaled(tape, weighted, -1, nn_multiply(tape, chances, spread));
}

/* slope * (1 - value^2) */
static Node *back_through_tanh(Tape *tape, Node *value, Node *slope) {
    return nn_add_scaled(tape, slope, -1,
                         nn_multiply(tape, nn_multiply(tape, slope, value), value));
}

Node *upn_slope(const Upn *upn, Tape *tape, Node *starts, Node *goals, Node *scores) {
    if (!starts || !scores)
        return NULL;
    Playout playout = play_out(upn, tape, starts, scores);
    Node *in_state = nn_tanh(tape, nn_add_scaled(tape, playout.outcome, -1, goals));
    Node *in_pushes[LIMIT_HORIZON];
    for (int t = playout.horizon - 1; t >= 0; t--) {
        Node *in_hidden = nn_dots(tape, in_state, tape_parameter(tape, upn->result.weight));
        in_pushes[t] = back_through_tanh(tape, playout.hidden[t], in_hidden);
        in_state =
            nn_add(tape, in_state,
                   nn_dots(tape, in_pushes[t], tape_parameter(tape, upn->from_state.weight)));
    }
    Node *in_chances = nn_dots(tape, nn_stack(tape, in_pushes, playout.horizon),
                               tape_parameter(tape, upn->from_step));
    return back_through_softmax(tape, playout.chances, in_chances, upn->network.steps);
}

/* Scores for each moment of `size` plans. `ends` has their starts as seen, then their goals. */
static Node *descend(const Upn *upn, Tape *tape, Node *ends, int size, int horizon) {
    int steps = upn->network.steps;
    Node *encoded = mlp_apply(tape, &upn->encoder, ends, NULL);
    Node *starts = nn_rows(tape, encoded, 0, size), *goals = nn_rows(tape, encoded, size, size);
    Node *scores = nn_filled(tape, horizon * size, steps, 0);
    for (int i = 0; i < DESCENTS; i++)
        scores = nn_add_scaled(tape, scores, -DESCENT_RATE * (float)steps,
                               upn_slope(upn, tape, starts, goals, scores));
    return scores;
}

static Node *loss(const void *planner, Tape *tape, const Examples *examples, float *figures) {
    const Batch *batch = &examples->batch;
    Node *scores = descend(planner, tape, batch_ends(batch, tape, examples->seen), batch->size,
                           batch->horizon);
    Node *imitation = nn_cross_entropy(tape, scores, examples->steps.index);
    figures[0] = loss_value(imitation);
    return imitation;
}

const Imitator upn_imitator = {
    .kind = {sizeof(Upn), declare},
    .updates_setting = "upn.updates",
    .usual_updates = 1200,
    .batch_size = 32,
    .rate = 0.004F,
    .curves = {"imitation loss"},
    .loss = loss,
};

/* Each moment's step is chosen alone, so the search needs no state. */
static Node *score_steps(const void *scores, Tape *tape, Node *states, int t) {
    Node *row = tape_constant(tape, matrix_rows(((const Node *)scores)->value, t, 1));
    return nn_picked(tape, row, NULL, states->value.rows);
}

static Node *keep_states(const void *scores G_GNUC_UNUSED, Tape *tape G_GNUC_UNUSED, Node *states,
                         Node *steps G_GNUC_UNUSED, int t G_GNUC_UNUSED) {
    return states;
}

static bool plan(const void *planner, const PlanQuery *query, GArray *plans, GError **error) {
    g_autoptr(Tape) tape = tape_new(NULL);
    Node *ends = network_see(planner, tape, (const Observation[]){query->start, query->goal}, 2);
    BeamModel model = {descend(planner, tape, ends, 1, query->horizon), score_steps, keep_states};
    return tape_check(tape, error) && beam_search(&model, tape, nn_filled(tape, 1, 1, 0),
                                                  query->horizon, query->top, plans, error);
}

static bool train(const PlannerProblem *problem, Tensors *tensors, json_t *curves, GError **error) {
    return imitator_train(&upn_imitator, problem, tensors, curves, error);
}

static void *load(const PlannerModel *model, GError **error) {
    return network_load(&upn_imitator.kind, model, error);
}

const Planner upn_planner = {
    .name = "upn",
    .settings = upn_settings,
    .train = train,
    .load = load,
    .free = network_free,
    .plan = plan,
};
