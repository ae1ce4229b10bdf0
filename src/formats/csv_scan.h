/* Delimited text row by row, with line numbers. */
#pragma once

#include "base/error.h"

typedef struct {
    char **cells; /* unquoted, and without the empty ones at the end of the row */
    int count;
    int line;  /* where the row starts, from 1 */
    int width; /* cells with those empty ones */
} CsvRow;

/* Returns false to stop the scan. The row is valid only during the call. */
typedef bool (*CsvVisit)(const CsvRow *row, void *data, GError **error);

/* Visits each row that is not blank. With a space for the delimiter, a run of blanks is one.
 * False when the visitor stopped, or a quote is left open. */
bool csv_scan(const char *text, const char *path, char delimiter, CsvVisit visit, void *data,
              GError **error);
/* Also visits rows whose cells are all empty, as in ",,". Their count is 0. */
bool csv_scan_all(const char *text, const char *path, char delimiter, CsvVisit visit, void *data,
                  GError **error);
