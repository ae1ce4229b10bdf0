#include "plan/neural/imitation.h"

#include <string.h>

typedef struct {
    const Imitator *imitator;
    const Network *network;
    Batcher *batcher;
    Learner *learner;
} Imitation;

void examples_draw(Examples *examples, Batcher *batcher, Tape *tape, int size) {
    examples->batch = batcher_draw(batcher, size);
    batch_steps(&examples->batch, batcher->problem->shown, tape, &examples->steps);
    examples->seen = batcher_observations(batcher, tape, &examples->batch);
}

static bool update(void *data, float done, float *figures, GError **error) {
    const Imitation *imitation = data;
    Tape *tape = imitation->learner->tape;
    tape_reset(tape);
    Examples examples;
    examples_draw(&examples, imitation->batcher, tape, imitation->imitator->batch_size);
    Node *loss = imitation->imitator->loss(imitation->network, tape, &examples, figures);
    return learner_step(imitation->learner, loss, done, error);
}

bool imitator_train(const Imitator *imitator, const PlannerProblem *problem, Tensors *tensors,
                    json_t *curves, GError **error) {
    g_autoptr(Network) network = network_new(&imitator->kind, problem, tensors, error);
    g_autoptr(Batcher) batcher = network ? batcher_new(problem, network, error) : NULL;
    if (!batcher)
        return false;
    g_auto(Learner) learner = {0};
    Imitation imitation = {imitator, network, batcher, &learner};
    Schedule schedule = {
        .stage = TRAINING_STAGE,
        .updates = updates_wanted(problem, imitator->updates_setting, imitator->usual_updates),
        .update = update,
        .data = &imitation,
    };
    memcpy(schedule.curves, imitator->curves, sizeof schedule.curves);
    return learner_init(&learner, network->parameters, imitator->rate, error) &&
           schedule_run(&schedule, problem->job, curves, error) &&
           parameters_save(network->parameters, tensors, error);
}
