/* The names of a table's columns, from one row of headings or several, and a row of units. */
#include "formats/tables/sample.h"

#include <string.h>

enum { MOST_HEADING_ROWS = 6 };

#define UNIT_WORDS                                                                                 \
    "g|mg|m|mm|cm|km|px|pixel|pixels|deg|degrees|rad|dps|v|mv|uv|\u00b5v|a|ma|n|nm|kn|kg|pa|hpa|"  \
    "kpa|bar|psi|hz|khz|rpm|bpm|c|\u00b0c|\u00b0|degc|k|w|kw|ut|\u00b5t|gauss|db|lux|ohm|unit|"    \
    "units|au|none"

/* A row's headings, one for each column of the layout. */
static GStrv headings_new(const SampledRow *sampled, const TableLayout *layout) {
    const CsvRow *row = &sampled->row;
    GPtrArray *cells = g_ptr_array_new();
    for (int i = 0; i < row->count; i++) {
        const char *cell = row->cells[i] + (i == 0 ? strspn(row->cells[0], "#% ") : 0);
        bool spaced = layout->delimiter == ' ';
        if (spaced && cells->len > 0 && strchr("([", *cell)) {
            g_autofree char *before = g_ptr_array_steal_index(cells, cells->len - 1);
            g_ptr_array_add(cells, g_strconcat(before, " ", cell, NULL));
        } else if (*cell || !spaced) {
            g_ptr_array_add(cells, g_strdup(cell));
        }
    }
    /* R leaves out the heading of its row names. */
    const TableColumn *first = layout->columns;
    if (row->width == layout->width - 1 && !sampled->comment &&
        (first->steady || first->kind == CELL_TEXT))
        g_ptr_array_insert(cells, 0, g_strdup(""));
    for (int i = row->count; i < MIN(row->width, layout->width); i++)
        g_ptr_array_add(cells, g_strdup(""));
    g_ptr_array_add(cells, NULL);
    return (GStrv)g_ptr_array_free(cells, false);
}

static bool is_unit(const char *cell) {
    Heading heading = heading_parse(cell);
    return !*heading.words || strchr(cell, '/') || time_unit_parse(cell) != UNIT_OTHER ||
           heading_spelling(&heading, UNIT_WORDS) >= 0;
}

static int count_filled(char *const *cells) {
    int filled = 0;
    for (; *cells; cells++)
        filled += **cells != '\0';
    return filled;
}

static bool is_units_row(char *const *cells, char *const *above) {
    /* pandas gives the name of its index a row of its own. */
    if (*cells[0] && !*above[0])
        return false;
    int units = 0;
    for (int i = 0; cells[i]; i++)
        units += *cells[i] && is_unit(cells[i]);
    return 3 * units >= 2 * count_filled(cells) && units > 0 &&
           count_filled(above) + 1 >= count_filled(cells) && count_filled(above) > 1;
}

/* The rows of text right above the data that span it, the lowest first. */
static GPtrArray *heading_rows_new(const TableLayout *layout, const GArray *rows, int first) {
    GPtrArray *found = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    for (int i = first - 1; i >= 0 && found->len < MOST_HEADING_ROWS; i--) {
        const SampledRow *row = sampled_at(rows, i);
        if (row->row.count == 0 && found->len == 0)
            continue;
        g_auto(GStrv) cells = headings_new(row, layout);
        int count = (int)g_strv_length(cells);
        /* Between spaces, a longer row is a sentence. */
        bool exact = row->comment || layout->delimiter == ' ';
        bool spans = exact ? count == layout->width : count >= layout->width;
        if (spans && row->row.count > 0)
            g_ptr_array_add(found, g_steal_pointer(&cells));
        else if (!row->comment || found->len > 0)
            break;
    }
    return found;
}

static bool names_differ(const TableLayout *layout) {
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (int i = 0; i < layout->width; i++)
        if (!g_hash_table_add(seen, layout->columns[i].name))
            return false;
    return true;
}

/* Above the lowest row, a heading reaches over the empty cells after it, as merged cells do. */
static void put_above(TableLayout *layout, char *const *cells, bool lowest) {
    const char *reaching = "";
    for (int i = 0; i < layout->width && cells[i]; i++) {
        TableColumn *column = &layout->columns[i];
        g_autofree char *below = column->name;
        reaching = *cells[i] || lowest || !*below ? cells[i] : reaching;
        column->name = g_strstrip(g_strconcat(reaching, " ", below, NULL));
        if (!*column->heading) {
            g_free(column->heading);
            column->heading = g_strdup(cells[i]);
        }
    }
}

static void widen(TableLayout *layout, int width) {
    layout->columns = g_renew(TableColumn, layout->columns, MAX(width, layout->width));
    for (; layout->width < width; layout->width++)
        layout->columns[layout->width] = (TableColumn){0};
}

static void note_first_above(TableLayout *layout, const GArray *rows, int first) {
    while (--first >= 0) {
        const SampledRow *row = sampled_at(rows, first);
        if (row->comment || row->row.count == 0)
            continue;
        if (row->row.count == layout->width && layout->width > 1)
            layout->first_above = g_ascii_strdown(row->row.cells[0], -1);
        return;
    }
}

/* Last columns that only the earlier rows fill count too, where the later ones leave them empty. */
static void widen_to_early_rows(TableLayout *layout, const GArray *rows, int first) {
    int middle = (first + (int)rows->len) / 2;
    for (int i = first; i < middle; i++)
        if (!sampled_at(rows, i)->comment)
            widen(layout, MIN(sampled_at(rows, i)->row.count, sampled_at(rows, middle)->row.width));
}

/* A title that a spreadsheet has padded with empty cells heads nothing. */
static bool is_padded_title(char *const *cells, int width) {
    int filled = count_filled(cells);
    return 2 * filled < width || (width > 1 && filled == 1 && cells[0] && *cells[0]);
}

/* Only as many rows count as it takes to tell the columns apart, so that a title, or the name of
 * the network above a pose tracker's headings, is part of no name. */
void table_layout_name_columns(TableLayout *layout, const GArray *rows, int first) {
    widen_to_early_rows(layout, rows, first);
    note_first_above(layout, rows, first);
    g_autoptr(GPtrArray) found = heading_rows_new(layout, rows, first);
    bool has_units = found->len > 1 && is_units_row(found->pdata[0], found->pdata[1]);
    layout->headed =
        found->len > 1 || (found->len == 1 && !is_padded_title(found->pdata[0], layout->width));
    if (layout->headed)
        widen(layout, (int)g_strv_length(found->pdata[has_units]));
    int units = has_units ? (int)g_strv_length(found->pdata[0]) : 0;
    for (int i = 0; i < layout->width; i++) {
        layout->columns[i].name = g_strdup("");
        layout->columns[i].heading = g_strdup("");
        if (i < units)
            layout->columns[i].unit = time_unit_parse(((GStrv)found->pdata[0])[i]);
    }
    for (guint i = has_units; layout->headed && i < found->len; i++)
        if (i == has_units || !names_differ(layout))
            put_above(layout, found->pdata[i], i == has_units);
}
