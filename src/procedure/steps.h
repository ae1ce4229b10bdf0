/* From a model's states to a procedure's steps and segments. */
#pragma once

#include "learn/learn.h"
#include "procedure/inherit.h"

/* Replaces a procedure's steps, guesses, graph and quality, and keeps what the user gave them.
 * The labellings are left holding steps in place of states. */
bool procedure_adopt(Procedure *procedure, Learned *learned, States states, Job *job,
                     GError **error);

/* Replaces the guesses alone, by labellings of the procedure's steps. */
bool procedure_replace_guesses(Procedure *procedure, const Learned *learned, GError **error);
