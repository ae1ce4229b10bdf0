/* Finding the row of a CSV file that names its columns. */
#pragma once

#include "formats/csv.h"
#include "formats/csv_scan.h"

#include <string.h>

#define CSV_DELIMITERS ",;\t|"
enum { CSV_MOST_COLUMNS = 16 };

/* The arguments of "%.*s" that print a column's first name. */
#define CSV_ROLE(column) (int)strcspn((column).names, "|"), (column).names

typedef struct {
    const CsvColumn *columns;
    int count;
    GArray *mapped; /* of MappedColumn */

    int line;       /* the rows come after it */
    bool by_number; /* --columns gave the places, so that line need not be a header */
    char delimiter;
    int width;                /* cells in it */
    int found;                /* columns that it names */
    int twice;                /* a column that it names twice, or -1 */
    int at[CSV_MOST_COLUMNS]; /* each column's place in a row, or -1 */
    TimeUnit units[CSV_MOST_COLUMNS];
} CsvHeader;

void csv_header_start(CsvHeader *header, const CsvColumn *columns);
void csv_header_clear(CsvHeader *header);

/* mapping is the text of --columns, or NULL. */
bool csv_header_find(CsvHeader *header, const char *text, const char *path, const char *mapping,
                     GError **error);
/* Fails where two columns have one name. */
bool csv_header_check(const CsvHeader *header, const char *path, GError **error);
/* Whether a row is the header again, as where files were joined. */
bool csv_header_repeats(const CsvHeader *header, const CsvRow *row);
