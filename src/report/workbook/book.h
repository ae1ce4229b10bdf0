/* What the sheets of a workbook share.
 *
 * "Cycles" holds the measured times, and a yes or no for each cycle. "Counted" repeats the times of
 * those with a yes, and every statistic is a formula over it. A formula is stored with its value,
 * since previews and some spreadsheets do not calculate on opening. */
#pragma once

#include "base/error.h"
#include "base/json.h"

#include <xlsxwriter.h>

typedef struct {
    lxw_format *title, *heading, *number_heading, *note, *strong, *seconds, *strong_seconds, *count,
        *seconds_or_none, *share, *unsure, *unsure_count, *input, *input_share, *alert, *faded;
} Styles;

/* A series is one column of times: each step's, then the background's, then the whole cycle's. */
typedef struct {
    lxw_workbook *file;
    Styles style;
    const json_t *cycles, *steps; /* the study's */
    int cycle_count, step_count, series_count;
    double takt, resolution;
    double *times;       /* series x cycles; NAN where a cycle lacks the step */
    bool *unsure;        /* series x cycles */
    double *scratch;     /* one for each cycle */
    GPtrArray *headings; /* of the list's other columns */
} Book;

bool book_open(Book *book, const char *path, const json_t *study, double takt, GError **error);
void book_clear(Book *book);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Book, book_clear)

static inline int background_series(const Book *book) {
    return book->step_count;
}

static inline int whole_series(const Book *book) {
    return book->step_count + 1;
}

static inline const double *series_times(const Book *book, int series) {
    return book->times + (size_t)series * book->cycle_count;
}

const char *series_name(const Book *book, int series);
/* A cycle's text under one of the headings, or "". */
const char *cycle_column(const Book *book, int cycle, int heading);

/* Where things are. In both sheets, cycle i is in row i + 1. */
enum { CYCLES_INCLUDE = 1, CYCLES_COLUMNS = 2 };
enum { COUNTED_FLAG = 1, COUNTED_SERIES = 2 };
#define TAKT_CELL "Summary!$B$3"

typedef struct {
    char text[64];
} Address;

/* "C4", and every cycle's cell in a column of a sheet: "Counted!$C$2:$C$9". */
Address cell_address(int row, int column);
Address cycles_range(const Book *book, const char *sheet, int column);

typedef struct {
    lxw_worksheet *sheet;
    int row, column;
} Cursor;

/* Each writes one cell and moves right. Text is never read as a formula, and NAN is empty. */
void put_text(Cursor *at, lxw_format *style, const char *text);
void put_number(Cursor *at, lxw_format *style, double value);
void put_formula(Cursor *at, lxw_format *style, double value, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
/* The names of all series, as headings. */
void put_series_names(Cursor *at, const Book *book);

static inline void next_row(Cursor *at) {
    at->row++;
    at->column = 0;
}

/* Rows of a sheet that have their names in column 0, and their headings in the row above. */
typedef struct {
    const char *sheet;
    int first_row, last_row;
    int series_column; /* of the first series */
} ChartRows;

/* A column for each row, stacked by step, and a line for the takt, which follows the series. */
lxw_chart *stacked_chart_new(const Book *book, ChartRows rows, const char *title);

void summary_sheet_add(const Book *book);
void cycles_sheet_add(const Book *book);
void compare_sheet_add(const Book *book);
void counted_sheet_add(const Book *book);
