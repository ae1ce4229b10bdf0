/* The observations that a network trains on. A few hundred would be learned by heart, so each is
 * made anew: the mean of its step's end, and a deviation from that, its own or another's. */
#pragma once

#include "plan/neural/network.h"

typedef struct {
    const Demonstrations *shown;
    bool by_step;      /* otherwise all observations share one mean, and keep their deviations */
    Matrix means;      /* for each label, as it is expected in another recording */
    Matrix deviations; /* of every edge sample, observation by observation */
    float *weights;    /* of each of those */
    int *first;        /* each observation's first one, and then their number */
} Variations;

bool variations_init(Variations *variations, const Demonstrations *shown, const Network *network,
                     GError **error);
void variations_clear(Variations *variations);

/* seen gets SEEN_SIZE values for an observation, numbered as by window_state. */
void variations_draw(const Variations *variations, int state, bool own, Random *random,
                     float *seen);
