/* A table's cells as they stand in the file, and the stages that make features of them. */
#pragma once

#include "formats/tables/roles.h"

/* A column with more values than this tells no tracks apart. */
enum { MOST_TRACKS = 64 };

typedef struct {
    int numbers, texts; /* cells */
    int text_line;      /* of the first text */
    char *text;
    double *exact;    /* its values, where it may give the times */
    GPtrArray *words; /* of text and ids: the different cells, whose index the grid holds */
} GridColumn;

typedef struct {
    const char *path;
    TableLayout layout;
    ColumnUse *uses;
    GridColumn *columns;
    Matrix cells; /* NAN where one is missing */
    int *lines;   /* of the rows */
    GPtrArray *warnings;

    int clock;           /* the column that gives the times, or -1 */
    int key;             /* the column that tells tracks apart, or -1 */
    int moments;         /* rows of the result */
    int *moment;         /* for each row, which of those it fills; or -1 */
    bool from_first_row; /* the times count from there, and not from the clock's own zero */
} Grid;

void grid_clear(Grid *grid);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Grid, grid_clear)

/* Adds a warning that starts with the path. */
G_GNUC_PRINTF(2, 3) void grid_warn(const Grid *grid, const char *format, ...);

/* Fills the cells, given the layout and the uses. */
bool grid_read(Grid *grid, const char *text, bool by_position, GError **error);

/* Chooses the clock, and turns its values into seconds or frames. */
void grid_choose_clock(Grid *grid);
/* Gives each row its moment, and the table the times of those. */
bool grid_place_rows(Grid *grid, TextTable *table, GError **error);
