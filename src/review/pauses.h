/* The pauses of a long recording, and the breaks between its cycles. */
#pragma once

#include "base/recording.h"

typedef struct {
    int first, end; /* rows */
} Span;

/* For each row, whether it lies in a stretch where next to nothing moves. */
bool *idle_rows_new(const Recording *recording, GError **error);

/* The break that ends one cycle and starts the next, searched for in a zone of rows: its longest
 * pause, with those that nearly touch it. Without a pause it is empty, and lies at `guess`. */
Span break_within(const Recording *recording, const bool *idle, Span zone, int guess);

/* The recording without the pauses at its two ends. */
Span busy_span(const Recording *recording, const bool *idle);
