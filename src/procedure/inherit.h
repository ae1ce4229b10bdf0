/* Relearning keeps the names, merges and rules that a user gave the earlier steps. */
#pragma once

#include "learn/learn.h"
#include "procedure/procedure.h"

/* Whether a name is one that `learn` makes up: step-1, step-2... */
bool step_name_is_made_up(const char *name);

/* ancestor gets, for each new state, the index of the earlier step that it continues, or -1.
 * The states that `named` lists go by their names, and the rest by the time that they share.
 * It fails when something that the user edited would be lost. */
bool inherit_match(const Procedure *previous, const GPtrArray *recordings, const Learned *learned,
                   const TaskGraph *named, int *ancestor, Job *job, GError **error);

/* Copies the user's edges and marks onto the steps of the same ids. */
void inherit_rules(TaskGraph *graph, const TaskGraph *previous);
