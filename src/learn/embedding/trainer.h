/* Trains a head on random pairs of clips. Each pair of an update has its own tape and its own
 * random numbers, and gradients are summed in order, so the threads change nothing. */
#pragma once

#include "learn/embedding/head.h"
#include "learn/losses/losses.h"

extern const Setting trainer_settings[];

enum { PAIRS_AN_UPDATE = 4 };

typedef struct {
    const HeadInput *inputs;
    int count;          /* at least 1 */
    const float *noise; /* NULL, or from head_input_noise_new */
} InputSet;

typedef struct Trainer Trainer;

/* Initialises the head, and borrows all that it is given. Adam's rate falls evenly to zero over
 * that many updates. */
Trainer *trainer_new(Head *head, LossSum losses, int updates, const Settings *settings, Job *job,
                     GError **error);
void trainer_free(Trainer *trainer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trainer, trainer_free)

/* Learns from pairs of these recordings, and adds their mean loss to *loss. */
bool trainer_update(Trainer *trainer, InputSet set, double *loss, GError **error);
/* Makes the head ready for use. To train on after that, put its parameters back first. */
bool trainer_weigh(const Trainer *trainer, GError **error);
