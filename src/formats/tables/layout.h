/* Where a table's rows begin and how they are headed, judged from its first lines. */
#pragma once

#include "formats/headings.h"
#include "formats/tables/cell.h"

typedef struct {
    char *name;    /* its headings from the top down, with spaces between; may be empty */
    char *heading; /* the lowest of them that is filled */
    TimeUnit unit; /* from a row of units */
    CellKind kind; /* of most of its cells */
    bool steady;   /* they rise by one amount from each row to the next */
} TableColumn;

typedef struct {
    char delimiter;
    int first_line;
    int width;
    TableColumn *columns;
    bool headed;
    bool numbered;     /* headed 0, 1, 2, which says nothing of what they hold */
    char *first_above; /* the first cell of a full row of text right above the rows, or NULL */
} TableLayout;

void table_layout_clear(TableLayout *layout);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TableLayout, table_layout_clear)

/* False for text without rows of numbers. */
bool table_layout_find(TableLayout *layout, const char *text);
