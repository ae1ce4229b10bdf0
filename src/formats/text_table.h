/* Feature tables in text, as loggers, pose trackers, NumPy, pandas and spreadsheets save them. */
#pragma once

#include "base/matrix.h"
#include "formats/text_options.h"

typedef struct {
    TextOptions text;
    /* The reading of format-1 procedures: no times and no names, and every column of numbers is a
     * feature, but for a first one that is headed as an index or the time. */
    bool by_position;
    bool transposed; /* the file's columns become the rows, which then have no times or names */
    int features;    /* by position: a first column stays where the table has just this many */
} TextTableOptions;

typedef struct {
    Matrix values; /* the features; a missing value repeats the one before it */
    GStrv names;   /* of those columns, all different; NULL where the file gives none */
    GStrv empty;   /* beside names: those of the columns that hold nothing */
    /* When each row begins, rising; NULL where the rows only follow one another. */
    double *times;
    bool counts_frames; /* times are frame numbers, not seconds */
    double interval;    /* the usual difference between them */
    char *roles;        /* what the other columns were taken for, in words; or NULL */
    GPtrArray *warnings;
} TextTable;

void text_table_clear(TextTable *table);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TextTable, text_table_clear)

bool text_table_read(const char *path, TextTableOptions options, TextTable *table, GError **error);

/* The headings of a file that starts with rows of features, "" for each that has none. For other
 * text it is NULL, with an error that says why. */
GStrv text_table_headings_new(const char *path, TextOptions options, GError **error);
