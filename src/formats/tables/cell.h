/* What one cell of a table holds. */
#pragma once

#include "formats/csv_scan.h"

typedef enum {
    CELL_MISSING, /* empty, NA, NaN, #DIV/0! and their like */
    CELL_NUMBER,
    CELL_CLOCK, /* 0:01:12.5, in seconds */
    CELL_DATE,  /* with a time of day; in seconds since 1970, or since midnight */
    CELL_TEXT,
} CellKind;

typedef struct {
    CellKind kind;
    double value; /* NAN when it is missing or text */
} Cell;

Cell cell_parse(const char *text);

static inline Cell cell_at(const CsvRow *row, int column) {
    return cell_parse(column < row->count ? row->cells[column] : "");
}

bool row_is_comment(const CsvRow *row);
