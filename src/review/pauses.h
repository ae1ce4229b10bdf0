/* The pauses of a long recording, and the breaks between its cycles. */
#pragma once

#include "base/recording.h"

typedef struct {
    int first, end; /* rows */
} Span;

/* How much a row speaks for a break between cycles; a row of work is 0. */
typedef unsigned char Rest;
enum { REST_STILL = 1, REST_JUMP = 5 };

/* For each row: still where next to nothing moves, and a jump at a cut or a fade. */
Rest *idle_rows_new(const Recording *recording, GError **error);

int rest_within(const Rest *idle, Span span);

/* The break that ends one cycle and starts the next, searched for in a zone of rows: its weightiest
 * pause, with those that nearly touch it. Without a pause it is empty, and lies at `guess`. */
Span break_within(const Recording *recording, const Rest *idle, Span zone, int guess);

/* The recording without the pauses at its two ends. */
Span busy_span(const Recording *recording, const Rest *idle);
