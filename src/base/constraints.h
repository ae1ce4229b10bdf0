/* What the user said of one recording, in its rows. A step is an index, or ROW_BACKGROUND. */
#pragma once

#include "base/recording.h"

typedef struct {
    int row, step;
} Mark;

/* All zeros is a recording of which nothing was said. */
typedef struct {
    Labelling given;    /* from segments and chapters, with ROW_UNKNOWN in gaps; or no rows */
    GArray *marks;      /* of Mark, by row, at most one a row; or NULL */
    bool every;         /* each segment has a mark, so no other step lies between two */
    GArray *transcript; /* of int: the steps in order; or NULL */
} Constraints;

void constraints_clear(Constraints *constraints);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Constraints, constraints_clear)

/* One of an array that may be NULL. */
static inline const Constraints *constraints_at(const Constraints *each, int index) {
    return each ? &each[index] : NULL;
}

/* Whether anything was said. NULL says nothing. */
bool constraints_any(const Constraints *constraints);
/* Whether any of that many speaks of a step. The array may be NULL. */
bool constraints_name_step(const Constraints *each, int count, int step);
