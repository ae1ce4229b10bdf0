/* Copies of a procedure in memory: to learn on while the original is edited, and to go back to. */
#pragma once

#include "procedure/procedure.h"

/* It shares the recordings, which neither may change. It cannot be saved. */
Procedure *procedure_copy(const Procedure *procedure, GError **error);

/* Exchanges all that a procedure and a copy of it say. Each keeps what it knows of the files. */
void procedure_exchange(Procedure *procedure, Procedure *copy);
