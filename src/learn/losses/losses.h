/* The table of losses, and sums of them. */
#pragma once

#include "learn/losses/loss.h"

/* A bit for each row of the table. */
typedef unsigned LossSum;

void losses_list_settings(GPtrArray *tables);

/* Adds the terms of a name: losses or methods, joined by "+". A loss that comes twice counts once.
 */
bool loss_sum_parse(const char *name, LossSum *sum, GError **error);

/* Records the 1 x 1 weighted sum. The first x_rows of `clips` are clip X, and the rest clip Y.
 * number is as in ClipPair. NULL on failure. */
Node *loss_sum_record(Tape *tape, LossSum sum, Node *clips, int x_rows, int number,
                      const Settings *settings, GError **error);
