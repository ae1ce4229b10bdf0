/* Stretches in which a recording repeats itself. docs/methods/loops.md explains it. */
#pragma once

#include "base/matrix.h"

enum { MOST_RECURRENCES = 4 };

/* Movements that come again in detail may be brief. Looser repetitions, of the same steps done
 * differently, can be told from chance only where they fill much of the recording. Faint ones
 * cannot, but count where other recordings have shown that there is a loop. */
typedef enum { REPEATS_CLOSELY, REPEATS_LOOSELY, REPEATS_FAINTLY } RepeatKind;

/* An array of GArray of int, strongest first. Each has the rows at which two or more repetitions
 * in a row start, and then the row after the last. They do not overlap. */
GPtrArray *recurrences_new(Matrix features, RepeatKind kind, GError **error);
