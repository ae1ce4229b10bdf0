#include "plan/neural/mgail/rollout.h"

#include "nn/choice.h"
#include "nn/shape.h"

/* More serves walk-through, and leaves fewer windows to learn whole plans from. */
static const float ESTIMATED_SHARE = 0.125F;

static Node *draw_states(Tape *tape, Batcher *batcher, Gaussian next) {
    if (!next.log_variance)
        return next.mean;
    int rows = next.log_variance->value.rows;
    return gaussian_sample(tape, next, batcher_noise(batcher, tape, rows, STATE_SIZE));
}

Retracing rollout_retrace(const Mgail *mgail, Tape *tape, Batcher *batcher, const Batch *batch,
                          Node *contexts, Node *steps, Node *estimates) {
    Node *means[LIMIT_HORIZON + 1], *log_variances[LIMIT_HORIZON + 1], *states[LIMIT_HORIZON];
    int horizon = batch->horizon, own = batch->size - (int)(ESTIMATED_SHARE * batch->size);
    Gaussian next = mgail_begin(mgail, tape, contexts, horizon);
    for (int t = 0; t < horizon; t++) {
        means[t] = next.mean;
        log_variances[t] = next.log_variance;
        Node *parts[] = {nn_rows(tape, draw_states(tape, batcher, next), 0, own),
                         nn_rows(tape, estimates, t * batch->size + own, batch->size - own)};
        states[t] = nn_stack(tape, parts, 2);
        next = mgail_advance(mgail, tape, states[t], batch_moment(batch, tape, steps, t),
                             mgail_cue(mgail, tape, contexts, horizon - t - 1));
    }
    means[horizon] = next.mean;
    log_variances[horizon] = next.log_variance;
    Gaussian predicted = {nn_stack(tape, means, horizon + 1),
                          nn_stack(tape, log_variances, horizon + 1)};
    return (Retracing){predicted, nn_stack(tape, states, horizon)};
}

void rollout_play(const Mgail *mgail, const Behaviour *behaviour, Tape *tape, Batcher *batcher,
                  Node *contexts, int horizon, Trajectories *trajectories) {
    Node *states[LIMIT_HORIZON];
    trajectories->states = NULL;
    Gaussian next = mgail_begin(mgail, tape, contexts, horizon);
    for (int t = 0; t < horizon; t++) {
        states[t] = draw_states(tape, batcher, next);
        Node *chances = policy_chances(tape, &mgail->policy, states[t]);
        if (behaviour)
            chances = nn_scale(
                tape, nn_add(tape, chances, behaviour_chances(tape, behaviour, states[t])), 0.5F);
        if (!chances)
            return;
        int size = chances->value.rows, *steps = trajectories->steps + t * size;
        draw_choices(chances->value, &batcher->random, steps);
        for (int b = 0; b < size; b++)
            trajectories->chances[t * size + b] = matrix_row(chances->value, b)[steps[b]];
        if (t + 1 < horizon)
            next = mgail_advance(mgail, tape, states[t],
                                 nn_one_hot(tape, steps, size, mgail->network.steps),
                                 mgail_cue(mgail, tape, contexts, horizon - t - 1));
    }
    trajectories->states = nn_stack(tape, states, horizon);
}
