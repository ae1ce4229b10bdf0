#include "plan/neural/mgail/behaviour.h"

#include "nn/choice.h"
#include "nn/shape.h"
#include "plan/neural/training.h"

enum { HIDDEN_SIZE = 64 };
static const float RATE = 0.01F;
/* It is asked about generated states, and should not be sure of what it has never seen. */
static const float STATE_NOISE = 0.5F;

typedef struct {
    const Behaviour *behaviour;
    Batcher *batcher;
    Matrix states;
    Learner *learner;
} Cloning;

static bool clone_batch(void *data, float done, float *figures, GError **error) {
    const Cloning *cloning = data;
    const Demonstrations *shown = cloning->batcher->problem->shown;
    int rows[BATCH_MOST], steps[BATCH_MOST];
    for (int b = 0; b < BATCH_MOST; b++) {
        int action = random_below(&cloning->batcher->random, shown->count);
        rows[b] = 2 * action;
        steps[b] = shown->actions[action].step;
    }
    Tape *tape = cloning->learner->tape;
    tape_reset(tape);
    Node *states = nn_picked(tape, tape_constant(tape, cloning->states), rows, BATCH_MOST);
    Node *noise = batcher_noise(cloning->batcher, tape, BATCH_MOST, cloning->states.cols);
    Node *scores = mlp_apply(tape, &cloning->behaviour->mlp,
                             nn_add_scaled(tape, states, STATE_NOISE, noise), NULL);
    Node *loss = nn_cross_entropy(tape, scores, steps);
    figures[0] = loss_value(loss);
    return learner_step(cloning->learner, loss, done, error);
}

bool behaviour_clone(Behaviour *behaviour, Batcher *batcher, Matrix states, int updates,
                     json_t *curves, GError **error) {
    const int widths[] = {states.cols, HIDDEN_SIZE, batcher->problem->shown->steps};
    behaviour->parameters = parameters_new();
    behaviour->mlp = mlp_declare(behaviour->parameters, "behaviour", 2, widths);
    g_auto(Learner) learner = {0};
    Cloning cloning = {behaviour, batcher, states, &learner};
    Schedule schedule = {
        "Cloning behaviour", updates, {"behaviour cloning loss"}, clone_batch, &cloning};
    return parameters_initialise(behaviour->parameters, &batcher->random, error) &&
           learner_init(&learner, behaviour->parameters, RATE, error) &&
           schedule_run(&schedule, batcher->problem->job, curves, error);
}

void behaviour_clear(Behaviour *behaviour) {
    g_clear_pointer(&behaviour->parameters, parameters_free);
}

Node *behaviour_chances(Tape *tape, const Behaviour *behaviour, Node *states) {
    return nn_softmax(tape, mlp_apply(tape, &behaviour->mlp, states, NULL));
}
