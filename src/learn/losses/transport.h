/* OPEL's transport plan between two clips. docs/methods/opel.md has the mathematics. */
#pragma once

#include "learn/losses/loss.h"

/* Fills pair->plan and pair->objective, unless that is done. The plan is N x M, with one more row
 * and column when the virtual frame is on. */
bool opel_plan(ClipPair *pair, GError **error);
