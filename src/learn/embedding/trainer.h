/* Trains a head on random pairs of clips. Each pair of an update has its own tape and its own
 * random numbers, and gradients are summed in order, so the threads change nothing. */
#pragma once

#include "learn/embedding/head.h"
#include "learn/losses/losses.h"

extern const Setting trainer_settings[];

enum { PAIRS_AN_UPDATE = 4 };

typedef struct {
    const HeadInput *inputs;
    int count; /* at least 1 */
} InputSet;

typedef struct Trainer Trainer;

/* Initialises the head, and borrows all that it is given. */
Trainer *trainer_new(Head *head, InputSet training, LossSum losses, const Settings *settings,
                     Job *job, GError **error);
void trainer_free(Trainer *trainer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trainer, trainer_free)

bool trainer_update(Trainer *trainer, GError **error);

/* The mean loss, without dropout, over pairs of these recordings: the same pairs each time. */
bool trainer_judge(Trainer *trainer, InputSet judged, double *loss, GError **error);
