#include "plan/neural/network.h"

#include "plan/edge_samples.h"

static const char SIGHT[] = "sight";

static bool fit_principal_sight(const Demonstrations *shown, Tensors *tensors, GError **error) {
    g_auto(Matrix) means = {0};
    return demonstrations_means(shown, &means, error) &&
           projection_fit(means, SEEN_SIZE, SIGHT, tensors, error);
}

static bool fit_sight(const Demonstrations *shown, Tensors *tensors, GError **error) {
    int states = SIDES * shown->count, each = edge_samples_most(shown);
    g_autofree Shown *labels = alloc_new(Shown, (size_t)each * states, error);
    g_auto(Matrix) rows = {0};
    if (!labels || !matrix_alloc(&rows, each * states, shown->width, error))
        return false;
    int at = 0;
    for (int state = 0; state < states; state++) {
        EdgeSample samples[MOST_EDGE_SAMPLES];
        int count = edge_samples(shown, state, samples);
        for (int i = 0; i < count; i++, at++) {
            observation_inner_mean(samples[i].observation, state % SIDES == OPENING,
                                   matrix_row(rows, at));
            labels[at] = (Shown){demonstrations_label(shown, state), 0, samples[i].weight};
        }
    }
    return projection_fit_steps(matrix_rows(rows, 0, at), labels, SIDES * shown->steps, SEEN_SIZE,
                                SIGHT, tensors, error);
}

static bool declare(Network *network, const NetworkKind *kind, const PlannerModel *model,
                    GError **error) {
    network->steps = model->shown->steps;
    network->knows_steps = !kind->knows_no_steps;
    network->parameters = parameters_new();
    return projection_find(model->tensors, SIGHT, model->shown->width, SEEN_SIZE, &network->sight,
                           error) &&
           kind->declare(network, model, error);
}

void *network_new(const NetworkKind *kind, const PlannerProblem *problem, Tensors *tensors,
                  GError **error) {
    Network *network = g_malloc0(kind->size);
    PlannerModel model = {tensors, problem->settings, problem->shown};
    Random random = network_random(problem, STREAM_WEIGHTS);
    if (!(kind->knows_no_steps ? fit_principal_sight : fit_sight)(problem->shown, tensors, error) ||
        !declare(network, kind, &model, error) ||
        !parameters_initialise(network->parameters, &random, error))
        g_clear_pointer(&network, network_free);
    return network;
}

void *network_load(const NetworkKind *kind, const PlannerModel *model, GError **error) {
    Network *network = g_malloc0(kind->size);
    if (!declare(network, kind, model, error) ||
        !parameters_load(network->parameters, model->tensors, error))
        g_clear_pointer(&network, network_free);
    return network;
}

void network_free(void *planner) {
    Network *network = planner;
    if (network)
        parameters_free(network->parameters);
    g_free(network);
}

Node *network_see(const Network *network, Tape *tape, const Observation *observations, int count) {
    Matrix means = tape_matrix(tape, count, network->sight.mean.cols);
    Node *seen = tape_input(tape, count, SEEN_SIZE);
    if (!seen)
        return NULL;
    for (int i = 0; i < count; i++)
        observation_inner_mean(observations[i], i < count - 1, matrix_row(means, i));
    projection_apply(network->sight, means, seen->value);
    return seen;
}

Random network_random(const PlannerProblem *problem, RandomStream stream) {
    return random_seeded(settings_int(problem->settings, "seed"), stream);
}
