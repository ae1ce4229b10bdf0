#include "plan/neural/batch.h"

#include "nn/shape.h"

#include <string.h>

/* One window in this many keeps its own deviations, which may tell more than the step. The others
 * have borrowed ones, which teach what a step looks like. */
enum { OWN_EVERY = 2 };
/* More makes a network lean on coarse differences, which carry over to other people and places. */
static const float SEEN_NOISE = 0.6F;

Node *batch_ends(const Batch *batch, Tape *tape, Node *rows) {
    Node *ends[] = {batch_moment(batch, tape, rows, 0),
                    batch_moment(batch, tape, rows, batch->horizon)};
    return nn_stack(tape, ends, 2);
}

Batcher *batcher_new(const PlannerProblem *problem, const Network *network, GError **error) {
    Batcher *batcher = g_new0(Batcher, 1);
    batcher->problem = problem;
    batcher->random = network_random(problem, STREAM_BATCHES);
    for (int horizon = problem->shortest; horizon <= problem->longest; horizon++)
        batcher->windows[horizon] = windows_new(problem->shown, horizon, horizon);
    for (int i = 0; i < NOISE_POOL; i++)
        batcher->noise[i] = (float)random_normal(&batcher->random);
    if (!variations_init(&batcher->variations, problem->shown, network, error))
        g_clear_pointer(&batcher, batcher_free);
    return batcher;
}

void batcher_free(Batcher *batcher) {
    if (!batcher)
        return;
    variations_clear(&batcher->variations);
    for (int horizon = 0; horizon <= LIMIT_HORIZON; horizon++)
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

Node *batcher_observations(Batcher *batcher, Tape *tape, const Batch *batch) {
    int count = (batch->horizon + 1) * batch->size;
    Node *seen = tape_input(tape, count, SEEN_SIZE);
    for (int i = 0; seen && i < count; i++) {
        int b = i % batch->size;
        variations_draw(&batcher->variations, window_state(batch_window(batch, b), i / batch->size),
                        b % OWN_EVERY == 0, &batcher->random, matrix_row(seen->value, i));
    }
    return nn_add_scaled(tape, seen, SEEN_NOISE, batcher_noise(batcher, tape, count, SEEN_SIZE));
}

void batch_steps(const Batch *batch, const Demonstrations *shown, Tape *tape, BatchSteps *steps) {
    int count = batch->horizon * batch->size;
    for (int i = 0; i < count; i++)
        steps->index[i] = window_step(shown, batch_window(batch, i % batch->size), i / batch->size);
    steps->one_hot = nn_one_hot(tape, steps->index, count, shown->steps);
}
