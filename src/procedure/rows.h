/* Changes to sorted tables of rows that keep the user's notes. */
#pragma once

#include "base/recording.h"

/* Times count to the millisecond, so that a spreadsheet that only saves a file changes nothing. */
char *row_key_new(const Segment *row);
/* Each row by its key. Free it with g_hash_table_unref. */
GHashTable *rows_by_key_new(const Segments *rows);
const Segment *rows_find(GHashTable *by_key, const Segment *row);

/* The seconds that two rows share; below 0 when they lie apart. */
static inline double rows_overlap(const Segment *a, const Segment *b) {
    return fmin(a->end, b->end) - fmax(a->start, b->start);
}
/* Less than this is rounding. */
#define LEAST_OVERLAP 5e-4
/* Whether they have the same times and steps. */
bool rows_same(SegmentRun a, SegmentRun b);
bool row_is_overlapped(const Segment *row, SegmentRun over);

bool rows_append(Segments *rows, SegmentRun run, GError **error);
static inline bool rows_append_all(Segments *rows, const Segments *more, GError **error) {
    return rows_append(rows, (SegmentRun){more->rows, more->count}, error);
}
/* The guesses, or the rest. */
Segments *rows_select_new(const Segments *rows, bool guesses, GError **error);

typedef bool (*RowTest)(const Segment *row, const void *data);
/* Returns how many went. */
int rows_remove(Segments *rows, RowTest goes, const void *data);
/* Those whose step has been set to NULL. */
int rows_remove_emptied(Segments *rows);

/* Takes the time of `over` out of the rows; with `fill`, its rows take that place. What is left of
 * a guess goes if it is shorter than `least`. */
bool rows_cut(Segments **rows, const Segments *over, bool fill, double least, GError **error);

/* Puts the user's rows in the place of guesses, in the order of the recordings. What is left of a
 * guess goes if it is shorter than a sample. */
bool rows_lay_over(Segments **guesses, const Segments *said, const GPtrArray *recordings,
                   GError **error);

/* Gives the notes of rows that have gone to the rows that now hold their time. Where there is
 * none, a guess of background holds them. */
bool rows_carry_notes(Segments *rows, const Segments *gone, GError **error);

/* How many steps they name, without background. */
int rows_count_steps(const Segments *rows);
