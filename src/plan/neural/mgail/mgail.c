#include "plan/neural/mgail/mgail.h"

#include "nn/shape.h"
#include "plan/neural/beam.h"
#include "plan/neural/training.h"

/* The steps left are a flag for each of 0 to 3, and 1 / (1 + left). All fade to 0 far from the
 * goal, so a longer horizon than any in training still means something. */
enum { LEFT_FLAGS = 4, LEFT_SIZE = LEFT_FLAGS + 1 };
/* The flags are this large, to be heard beside the context's many numbers. */
static const float LEFT_SCALE = 4;
enum { BEAM_WIDTH = 16 };

const Setting mgail_settings[] = {
    UPDATES_SETTING("mgail.updates"),
    {"mgail.reward", SETTING_REAL, "0.1", "W", "Weight of the actor-critic; 0 leaves it out", 0,
     10},
    {"mgail.discriminator", SETTING_REAL, "0.05", "W",
     "Weight of the discriminator in the transition's loss; 0 leaves out the reward too", 0, 10},
    {"mgail.sequence", SETTING_REAL, "1", "W",
     "Weight of copying the expert's steps; 0 leaves the policy to the reward", 0, 10},
    {"mgail.distance", SETTING_REAL, "0.2", "W",
     "Weight of copying the expert's states; 0 leaves them to the discriminator", 0, 10},
    {"mgail.hindsight", SETTING_REAL, "1", "SHARE",
     "Share of the recordings' other stretches that are added as trajectories", 0, 1},
    {"mgail.context", SETTING_FLAG, "true", NULL, "Show the planner the start and the goal"},
    {"mgail.pixels", SETTING_FLAG, "true", NULL,
     "Take a video's context from its pixels; false uses its features"},
    {"mgail.nearness", SETTING_REAL, "8", "W",
     "Weight in walk-through of how alike two observations look; 0 asks the models alone", 0, 1e6},
    {0},
};

static bool declare(Mgail *mgail, const PlannerModel *model, GError **error) {
    if (!picture_norm_find(model->tensors, &mgail->pictures, error))
        return false;
    Parameters *parameters = mgail->network.parameters;
    int steps = mgail->network.steps;
    mgail->has_context = settings_flag(model->settings, "mgail.context");
    mgail->nearness = (float)settings_real(model->settings, "mgail.nearness");
    mgail->vae = context_declare(parameters, mgail->pictures.mean.data != NULL);
    mgail->cue = linear_declare(parameters, "cue", CONTEXT_SIZE + LEFT_SIZE, CUE_SIZE);
    if (mgail->exterior)
        mgail->model = exterior_model_declare(parameters, steps);
    else
        mgail->cell = interior_cell_declare(parameters, model->tensors, steps);
    mgail->policy = policy_declare(parameters, steps);
    mgail->estimator = linear_declare(parameters, "estimator", SEEN_SIZE, STATE_SIZE);
    return true;
}

static bool declare_interior(void *planner, const PlannerModel *model, GError **error) {
    return declare(planner, model, error);
}

static bool declare_exterior(void *planner, const PlannerModel *model, GError **error) {
    ((Mgail *)planner)->exterior = true;
    return declare(planner, model, error);
}

const NetworkKind interior_mgail = {sizeof(Mgail), declare_interior};
const NetworkKind exterior_mgail = {sizeof(Mgail), declare_exterior};

Node *mgail_cue(const Mgail *mgail, Tape *tape, Node *contexts, int left) {
    if (!contexts)
        return NULL;
    float code[LEFT_SIZE] = {[LEFT_FLAGS] = LEFT_SCALE / (float)(1 + left)};
    if (left < LEFT_FLAGS)
        code[left] = LEFT_SCALE;
    Node *lefts = nn_picked(tape, tape_constant(tape, (Matrix){1, LEFT_SIZE, code}), NULL,
                            contexts->value.rows);
    Node *told = mgail->has_context ? contexts : nn_scale(tape, contexts, 0);
    return nn_relu(tape, linear_apply(tape, mgail->cue, nn_concat(tape, told, lefts)));
}

Gaussian mgail_advance(const Mgail *mgail, Tape *tape, Node *states, Node *steps, Node *cue) {
    if (mgail->exterior)
        return exterior_model_advance(tape, &mgail->model, states, steps, cue);
    return (Gaussian){
        interior_cell_advance(tape, &mgail->cell, &mgail->policy, states, steps, cue)};
}

Gaussian mgail_advance_all(const Mgail *mgail, Tape *tape, Node *states, Node *steps, Node *context,
                           int left) {
    Node *cue = mgail_cue(mgail, tape, context, left);
    Node *cues = states ? nn_picked(tape, cue, NULL, states->value.rows) : NULL;
    return mgail_advance(mgail, tape, states, steps, cues);
}

Gaussian mgail_begin(const Mgail *mgail, Tape *tape, Node *contexts, int horizon) {
    int rows = contexts ? contexts->value.rows : 0;
    return mgail_advance(mgail, tape, nn_filled(tape, rows, STATE_SIZE, 0),
                         nn_filled(tape, rows, mgail->network.steps, 0),
                         mgail_cue(mgail, tape, contexts, horizon));
}

Node *mgail_context(const Mgail *mgail, Tape *tape, Observation start, Observation goal,
                    GError **error) {
    const Observation observations[] = {start, goal};
    Node *ends = NULL;
    if (mgail->vae.pixels) {
        ends = picture_norm_see(mgail->pictures, tape, observations, 2, error);
        if (!ends)
            return NULL;
    } else {
        ends = network_see(&mgail->network, tape, observations, 2);
    }
    Node *context = context_infer(tape, &mgail->vae, ends, NULL).mean;
    return tape_check(tape, error) ? context : NULL;
}

static bool give_context(const void *planner, Observation start, Observation goal, Matrix *context,
                         GError **error) {
    g_autoptr(Tape) tape = tape_new(NULL);
    Node *mean = mgail_context(planner, tape, start, goal, error);
    return mean && matrix_copy(context, mean->value, error);
}

typedef struct {
    const Mgail *mgail;
    Node *context;
    int horizon;
} Decoding;

static Node *score_steps(const void *data, Tape *tape, Node *states, int t G_GNUC_UNUSED) {
    return policy_scores(tape, &((const Decoding *)data)->mgail->policy, states);
}

static Node *advance_beam(const void *data, Tape *tape, Node *states, Node *steps, int t) {
    const Decoding *decoding = data;
    int left = decoding->horizon - t - 1;
    return mgail_advance_all(decoding->mgail, tape, states, steps, decoding->context, left).mean;
}

/* Equation 1, with the context and the states at their means. */
static bool plan(const void *planner, const PlanQuery *query, GArray *plans, GError **error) {
    g_autoptr(Tape) tape = tape_new(NULL);
    Decoding decoding = {planner, mgail_context(planner, tape, query->start, query->goal, error),
                         query->horizon};
    if (!decoding.context)
        return false;
    Node *first = mgail_begin(planner, tape, decoding.context, query->horizon).mean;
    BeamModel model = {&decoding, score_steps, advance_beam};
    return beam_search(&model, tape, first, query->horizon, MAX(query->top, BEAM_WIDTH), plans,
                       error) != NULL;
}

static bool train_interior(const PlannerProblem *problem, Tensors *tensors, json_t *curves,
                           GError **error) {
    return mgail_train(&interior_mgail, problem, tensors, curves, error);
}

static bool train_exterior(const PlannerProblem *problem, Tensors *tensors, json_t *curves,
                           GError **error) {
    return mgail_train(&exterior_mgail, problem, tensors, curves, error);
}

static void *load_interior(const PlannerModel *model, GError **error) {
    return network_load(&interior_mgail, model, error);
}

static void *load_exterior(const PlannerModel *model, GError **error) {
    return network_load(&exterior_mgail, model, error);
}

const Planner int_mgail_planner = {
    .name = "int-mgail",
    .settings = mgail_settings,
    .train = train_interior,
    .load = load_interior,
    .free = network_free,
    .plan = plan,
    .score_transitions = mgail_score_transitions,
    .score_as_published = mgail_score_as_published,
    .context = give_context,
};

const Planner ext_mgail_planner = {
    .name = "ext-mgail",
    .settings = mgail_settings,
    .train = train_exterior,
    .load = load_exterior,
    .free = network_free,
    .plan = plan,
    .score_transitions = mgail_score_transitions,
    .score_as_published = mgail_score_as_published,
    .context = give_context,
};
