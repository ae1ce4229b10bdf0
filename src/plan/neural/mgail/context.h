/* The inference model (Section 3.1): a two-headed variational auto-encoder from a start and a goal
 * to the context z. `ends` always holds the starts' rows, then the goals'. */
#pragma once

#include "nn/gaussian.h"
#include "nn/layers.h"
#include "plan/neural/mgail/dcgan.h"

enum { CONTEXT_SIZE = 48 }; /* half from each head */

typedef struct {
    bool pixels;
    Dcgan dcgan;             /* for pictures */
    Linear encoder, decoder; /* for features */
    Linear heads[2];         /* from an end's code to its half of the context */
    Linear tails[2];         /* from the whole context to an end's code */
} ContextVae;

ContextVae context_declare(Parameters *parameters, bool pixels);

/* q(z | start, goal). random drives dropout in training, and is otherwise NULL. */
Gaussian context_infer(Tape *tape, const ContextVae *vae, Node *ends, Random *random);

/* Equation 2, negated, and its two terms. */
typedef struct {
    Node *loss;
    Node *error;      /* the mean square of the error in the rebuilt ends */
    Node *divergence; /* from the prior, for each number of the context */
} ContextBound;

ContextBound context_bound(Tape *tape, const ContextVae *vae, Node *ends, Gaussian posterior,
                           Node *sample);
