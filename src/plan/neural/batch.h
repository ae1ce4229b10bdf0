/* Windows drawn at random for training. Whatever has a row for each moment of each window is in
 * time order: moment t of window b is row t * size + b. */
#pragma once

#include "plan/neural/variations.h"

enum { BATCH_MOST = 64 };

typedef struct {
    int size, horizon;
    int first[BATCH_MOST]; /* each window's first action */
} Batch;

static inline Window batch_window(const Batch *batch, int index) {
    return (Window){batch->first[index], batch->horizon};
}

/* The rows of one moment. */
static inline Node *batch_moment(const Batch *batch, Tape *tape, Node *rows, int t) {
    return nn_rows(tape, rows, t * batch->size, batch->size);
}

/* Of a row for each of the horizon + 1 observations: the starts, then the goals. */
Node *batch_ends(const Batch *batch, Tape *tape, Node *rows);

enum { NOISE_POOL = 1 << 14 };

/* The source of all chance in training. */
typedef struct {
    const PlannerProblem *problem;
    Random random;
    GArray *windows[LIMIT_HORIZON + 1]; /* by horizon */
    Variations variations;
    float noise[NOISE_POOL];
} Batcher;

Batcher *batcher_new(const PlannerProblem *problem, const Network *network, GError **error);
void batcher_free(Batcher *batcher);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Batcher, batcher_free)

/* Windows of one horizon. Each of the problem's horizons is as likely as the others. */
Batch batcher_draw(Batcher *batcher, int size);

/* Standard normal values, in rows much shorter than NOISE_POOL. */
Node *batcher_noise(Batcher *batcher, Tape *tape, int rows, int cols);

/* The horizon + 1 observations of each window as the network sees them, varied and with noise. */
Node *batcher_observations(Batcher *batcher, Tape *tape, const Batch *batch);

/* The steps taken, as indexes and as one-hot rows. */
typedef struct {
    int index[BATCH_MOST * LIMIT_HORIZON];
    Node *one_hot;
} BatchSteps;

void batch_steps(const Batch *batch, const Demonstrations *shown, Tape *tape, BatchSteps *steps);
