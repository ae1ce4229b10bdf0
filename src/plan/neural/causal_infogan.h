/* Causal InfoGAN (Kurutach and others, 2018), on features. It never reads a step, so it only
 * walks. See docs/methods/mgail.md. */
#pragma once

#include "plan/neural/batch.h"

/* The discriminator's weights, which have an optimiser of their own. */
typedef struct {
    Parameters *parameters;
    Mlp mlp;
} PairJudge;

typedef struct {
    Network network;
    Mlp generator; /* G(s, s', noise), a pair of observations */
    Mlp posterior; /* the mean of Q(s | o) */
    Mlp spread;    /* the log-variance of T(s' | s), whose mean is s */
} CausalInfogan;

extern const NetworkKind causal_infogan_network;

PairJudge pair_judge_new(void);

/* The generator's side of the game, for rows of two observations. *generated gets the pairs that
 * it made up, and the two figures are its adversarial and its information loss. */
Node *causal_infogan_loss(const CausalInfogan *gan, const PairJudge *judge, Tape *tape,
                          Batcher *batcher, Node *pairs, Node **generated, float *figures);
