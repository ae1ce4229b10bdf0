#include "plan/neural/batch.h"

#include "nn/shape.h"

#include <string.h>

/* Users ask with still pictures, which are noisier than the mean of a few seconds. */
static const double STILL_SHARE = 0.5;
/* More makes a network lean on coarse differences, which carry over to other people and places. */
static const float SEEN_NOISE = 0.7F;

Node *batch_ends(const Batch *batch, Tape *tape, Node *rows) {
    Node *ends[] = {batch_moment(batch, tape, rows, 0),
                    batch_moment(batch, tape, rows, batch->horizon)};
    return nn_stack(tape, ends, 2);
}

Batcher *batcher_new(const PlannerProblem *problem) {
    Batcher *batcher = g_new0(Batcher, 1);
    batcher->problem = problem;
    batcher->random = network_random(problem, STREAM_BATCHES);
    for (int horizon = problem->shortest; horizon <= problem->longest; horizon++)
        batcher->windows[horizon] = windows_new(problem->shown, horizon, horizon);
    for (int i = 0; i < NOISE_POOL; i++)
        batcher->noise[i] = (float)random_normal(&batcher->random);
    return batcher;
}

void batcher_free(Batcher *batcher) {
    for (int horizon = 0; batcher && horizon <= LIMIT_HORIZON; horizon++)
        g_clear_pointer(&batcher->windows[horizon], g_array_unref);
    g_free(batcher);
}

Batch batcher_draw(Batcher *batcher, int size) {
    Random *random = &batcher->random;
    int shortest = batcher->problem->shortest, longest = batcher->problem->longest;
    Batch batch = {size, shortest + random_below(random, longest - shortest + 1)};
    const GArray *windows = batcher->windows[batch.horizon];
    for (int b = 0; b < size; b++)
        batch.first[b] =
            g_array_index(windows, Window, random_below(random, (int)windows->len)).first;
    return batch;
}

/* Fresh normal values would cost as much as the network, so each row is a stretch of a pool. */
Node *batcher_noise(Batcher *batcher, Tape *tape, int rows, int cols) {
    Node *noise = tape_input(tape, rows, cols);
    for (int i = 0; noise && i < rows; i++)
        memcpy(matrix_row(noise->value, i),
               batcher->noise + random_below(&batcher->random, NOISE_POOL - cols),
               cols * sizeof(float));
    return noise;
}

Node *batcher_observations(Batcher *batcher, Tape *tape, const Network *network,
                           const Batch *batch) {
    int count = (batch->horizon + 1) * batch->size;
    Observation *observations = tape_alloc(tape, count * sizeof(Observation));
    if (!observations)
        return NULL;
    for (int i = 0; i < count; i++) {
        Observation observation = window_observation(
            batcher->problem->shown, batch_window(batch, i % batch->size), i / batch->size);
        if (random_uniform(&batcher->random) < STILL_SHARE)
            observation = observation_still(observation,
                                            random_below(&batcher->random, observation.rows.rows));
        observations[i] = observation;
    }
    Node *seen = network_see(network, tape, observations, count);
    return nn_add_scaled(tape, seen, SEEN_NOISE, batcher_noise(batcher, tape, count, SEEN_SIZE));
}

void batch_steps(const Batch *batch, const Demonstrations *shown, Tape *tape, BatchSteps *steps) {
    int count = batch->horizon * batch->size;
    for (int i = 0; i < count; i++)
        steps->index[i] = window_step(shown, batch_window(batch, i % batch->size), i / batch->size);
    steps->one_hot = nn_one_hot(tape, steps->index, count, shown->steps);
}
