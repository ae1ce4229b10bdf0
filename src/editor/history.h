/* Undo and redo. An entry is the whole procedure, with its model, so going back is exact. */
#pragma once

#include "procedure/procedure.h"

typedef struct {
    Procedure *procedure; /* a copy */
    bool unlearned;       /* its model has not taken in all of its word */
    char *label;          /* of the change that lies between it and the present */
} Entry;

/* Both are of Entry, the nearest first. All zeros is empty. */
typedef struct {
    GQueue undo, redo;
} History;

/* Takes the copy from before a change. Nothing can be redone after that. */
void history_add(History *history, Procedure *before, bool unlearned, const char *label);
/* NULL for an empty queue. */
const char *history_label(const GQueue *entries);
void history_clear(History *history);
