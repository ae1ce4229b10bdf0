/* Relearning keeps the names, merges and rules that a user gave the earlier steps. */
#pragma once

#include "learn/learn.h"
#include "procedure/procedure.h"

/* The states of a model. The first `named` are steps that the user's word names. With `kept`, the
 * others are the procedure's other steps; and otherwise they were searched for. */
typedef struct {
    const TaskGraph *steps;
    int named;
    bool kept;
} States;

/* ancestor gets, for each new state, the index of the procedure's step that it continues, or -1.
 * It fails when something that the user edited would be lost. */
bool inherit_match(const Procedure *procedure, const Learned *learned, States states, int *ancestor,
                   Job *job, GError **error);

/* What the user would lose with a step, or NULL. */
const char *inherit_stake_in(const Procedure *previous, const Step *step);

/* Copy the user's loops, and their edges and marks, onto the steps of the same ids. */
void inherit_loops(TaskGraph *graph, const TaskGraph *previous);
void inherit_rules(TaskGraph *graph, const TaskGraph *previous);
