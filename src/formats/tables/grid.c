#include "formats/tables/grid.h"

#include "base/limits.h"
#include "formats/numbers.h"

#include <float.h>
#include <math.h>
#include <string.h>

void grid_clear(Grid *grid) {
    for (int i = 0; grid->columns && i < grid->layout.width; i++) {
        g_free(grid->columns[i].text);
        g_free(grid->columns[i].exact);
        g_clear_pointer(&grid->columns[i].words, g_ptr_array_unref);
    }
    g_free(grid->columns);
    g_free(grid->uses);
    g_free(grid->lines);
    g_free(grid->moment);
    matrix_clear(&grid->cells);
    table_layout_clear(&grid->layout);
}

void grid_warn(const Grid *grid, const char *format, ...) {
    va_list values;
    va_start(values, format);
    g_autofree char *message = g_strdup_vprintf(format, values);
    va_end(values);
    g_ptr_array_add(grid->warnings, g_strconcat(grid->path, message, NULL));
}

/* Where a number with that mark stands: one that can only be a fraction, and one like 1,234. */
typedef struct {
    bool sure;
    int doubtful_line;
} DecimalMark;

typedef struct {
    Grid *grid;
    bool by_position;
    int needed; /* cells up to the last column of numbers */
    Cell *parsed;
    int rows, filled_rows; /* so far; and up to the last that is not empty */
    int short_line, short_count;
    int remark_line, remarks;
    DecimalMark point, comma;
} Reading;

static bool holds_values(const Grid *grid, int column) {
    ColumnRole role = grid->uses[column].role;
    return (role == ROLE_FEATURE || role_may_give_times(role)) &&
           grid->layout.columns[column].kind != CELL_TEXT;
}

/* The headings again, a note between the rows, or a total under them. */
static bool is_remark(Reading *reading, const CsvRow *row) {
    const Grid *grid = reading->grid;
    int values = 0, texts = 0, headings = 0;
    bool timeless = false;
    for (int i = 0; i < MIN(row->count, grid->layout.width); i++) {
        CellKind kind = reading->parsed[i].kind;
        if (!holds_values(grid, i) || grid->layout.columns[i].kind == CELL_MISSING)
            continue;
        values += kind != CELL_MISSING && kind != CELL_TEXT;
        texts += kind == CELL_TEXT;
        headings +=
            kind == CELL_TEXT && g_str_equal(row->cells[i], grid->layout.columns[i].heading);
        timeless |= i == 0 && kind == CELL_TEXT && grid->uses[i].role != ROLE_FEATURE;
    }
    if (!timeless && (texts == 0 || values > 0))
        return false;
    if (headings < texts && reading->remarks++ == 0)
        reading->remark_line = row->line;
    return true;
}

static float word_index(GridColumn *column, const char *text) {
    guint index = 0;
    if (!*text || column->words->len > MOST_TRACKS)
        return NAN;
    if (!g_ptr_array_find_with_equal_func(column->words, text, g_str_equal, &index)) {
        index = column->words->len;
        g_ptr_array_add(column->words, g_strdup(text));
    }
    return (float)index;
}

static void note_decimal_mark(Reading *reading, const char *text, int line) {
    bool doubtful = false;
    char mark = number_decimal_mark(text + (*text == '-'), &doubtful);
    DecimalMark *seen = mark == '.' ? &reading->point : &reading->comma;
    seen->sure |= mark && !doubtful;
    if (doubtful && !seen->doubtful_line)
        seen->doubtful_line = line;
}

static bool store_cell(Reading *reading, const CsvRow *row, int index, GError **error) {
    Grid *grid = reading->grid;
    GridColumn *column = &grid->columns[index];
    const char *text = index < row->count ? row->cells[index] : "";
    Cell cell = reading->parsed[index];
    float *value = matrix_row(grid->cells, reading->rows) + index;
    *value = column->words ? word_index(column, text) : NAN;
    if (column->exact)
        column->exact[reading->rows] = cell.value;
    if (cell.kind == CELL_MISSING || !holds_values(grid, index))
        return true;
    if (cell.kind == CELL_TEXT || (cell.kind != CELL_NUMBER && !column->exact)) {
        if (column->texts++ == 0) {
            column->text = g_strdup(text);
            column->text_line = row->line;
        }
        return true;
    }
    column->numbers++;
    if (cell.kind == CELL_NUMBER)
        note_decimal_mark(reading, text, row->line);
    if (fabs(cell.value) > FLT_MAX)
        return fail(error, ERROR_INPUT,
                    "%s:%d: column %d holds '%s', which is too large; replace it", grid->path,
                    row->line, index + 1, text);
    *value = (float)cell.value;
    return true;
}

static bool ragged(const Reading *reading, int line, int count, GError **error) {
    return fail(error, ERROR_INPUT,
                "%s:%d: this row has %d columns but others have %d; give every row the same "
                "features, and leave a missing one empty",
                reading->grid->path, line, count, reading->grid->layout.width);
}

static bool read_row(const CsvRow *row, void *data, GError **error) {
    Reading *reading = data;
    Grid *grid = reading->grid;
    if (row->line < grid->layout.first_line || row_is_comment(row) ||
        (row->count == 0 && (reading->by_position || row->width < reading->needed)))
        return true;
    for (int i = 0; i < grid->layout.width; i++)
        reading->parsed[i] = cell_at(row, i);
    if (is_remark(reading, row))
        return true;
    /* Only the last row may be short: a logger was stopped while it wrote. */
    if (reading->short_line)
        return ragged(reading, reading->short_line, reading->short_count, error);
    if (row->count > grid->layout.width)
        return ragged(reading, row->line, row->count, error);
    if (row->width < reading->needed) {
        reading->short_line = row->line;
        reading->short_count = row->width;
        return true;
    }
    if (reading->rows == grid->cells.rows)
        return fail(error, ERROR_LIMIT, "%s has more than the limit of %d rows; split it",
                    grid->path, LIMIT_TABLE_ROWS);
    for (int i = 0; i < grid->layout.width; i++)
        if (!store_cell(reading, row, i, error))
            return false;
    grid->lines[reading->rows++] = row->line;
    reading->filled_rows = row->count > 0 ? reading->rows : reading->filled_rows;
    return true;
}

/* No more rows than lines, nor than the text has room for. */
static size_t most_rows(const char *text, int needed) {
    size_t lines = 1;
    const char *at = text;
    for (; *at; at++)
        lines += *at == '\n' || (*at == '\r' && at[1] != '\n');
    return MIN(lines, (size_t)(at - text) / (size_t)MAX(needed, 1) + 1);
}

static bool grid_alloc(Grid *grid, size_t rows, GError **error) {
    enum { TITLE_LINES = 1000 };
    int width = grid->layout.width;
    if (rows > LIMIT_TABLE_ROWS + TITLE_LINES)
        return fail(error, ERROR_LIMIT, "%s has more than the limit of %d rows; split it",
                    grid->path, LIMIT_TABLE_ROWS);
    if (width > LIMIT_COLUMNS + 1)
        return fail(error, ERROR_LIMIT,
                    "%s has more than the limit of %d columns; keep fewer features", grid->path,
                    LIMIT_COLUMNS);
    rows = MIN(rows, LIMIT_TABLE_ROWS);
    grid->columns = g_new0(GridColumn, width);
    grid->lines = alloc_new(int, rows, error);
    if (!grid->lines || !matrix_alloc(&grid->cells, (int)rows, width, error))
        return false;
    for (int i = 0; i < width; i++) {
        ColumnRole role = grid->uses[i].role;
        if (role == ROLE_TEXT || role == ROLE_ID)
            grid->columns[i].words = g_ptr_array_new_with_free_func(g_free);
        if (role_may_give_times(role) && !(grid->columns[i].exact = alloc_new(double, rows, error)))
            return false;
    }
    return true;
}

static bool check_decimal_marks(const Reading *reading, GError **error) {
    DecimalMark point = reading->point, comma = reading->comma;
    int line = point.sure && !comma.sure   ? comma.doubtful_line
               : comma.sure && !point.sure ? point.doubtful_line
                                           : 0;
    return !line || reading->by_position ||
           fail(error, ERROR_INPUT,
                "%s:%d: a number here may be a fraction or have a thousands separator; use one "
                "decimal mark throughout, and no separators",
                reading->grid->path, line);
}

/* Such as 12%, (0.5) or 3.2 g, which may well be measurements. */
static void mention_dressed_numbers(const Grid *grid, int column) {
    const GPtrArray *words = grid->columns[column].words;
    if (!words || words->len < 3 ||
        !g_regex_match_simple("^[(+-]?\\d[\\d.,' ]*(\\D{0,4})$", words->pdata[words->len - 1], 0,
                              0))
        return;
    g_autofree char *label = column_label_new(&grid->layout, column);
    grid_warn(grid,
              ": passing over %s, which holds text such as '%s'; write plain numbers if it is a "
              "measurement",
              label, (char *)words->pdata[words->len - 1]);
}

/* What the first lines left open, the whole column settles. */
static bool settle_columns(Grid *grid, GError **error) {
    for (int i = 0; i < grid->layout.width; i++) {
        const GridColumn *column = &grid->columns[i];
        ColumnRole *role = &grid->uses[i].role;
        if (*role == ROLE_TEXT)
            mention_dressed_numbers(grid, i);
        if (*role != ROLE_FEATURE && *role != ROLE_TIME_IF_RISING)
            continue;
        if (column->numbers <= column->texts)
            *role = column->texts || !holds_values(grid, i) ? ROLE_TEXT : ROLE_EMPTY;
        else if (column->texts > 0)
            return fail(error, ERROR_INPUT,
                        "%s:%d: column %d holds '%.60s', which is not a number; replace it, or "
                        "leave the cell empty",
                        grid->path, column->text_line, i + 1, column->text);
    }
    return true;
}

bool grid_read(Grid *grid, const char *text, bool by_position, GError **error) {
    g_autofree Cell *parsed = g_new(Cell, grid->layout.width);
    Reading reading = {grid, by_position, .parsed = parsed};
    for (int i = 0; i < grid->layout.width; i++)
        if (holds_values(grid, i) && grid->layout.columns[i].kind != CELL_MISSING)
            reading.needed = i + 1;
    if (!grid_alloc(grid, most_rows(text, reading.needed), error) ||
        !csv_scan_all(text, grid->path, grid->layout.delimiter, read_row, &reading, error))
        return false;
    if (reading.short_line && !grid->layout.headed)
        return ragged(&reading, reading.short_line, reading.short_count, error);
    if (reading.short_line)
        grid_warn(grid, ":%d: the last row is cut short; passing over it", reading.short_line);
    if (reading.remarks)
        grid_warn(grid, ":%d: passing over this row of text%s", reading.remark_line,
                  reading.remarks > 1 ? ", and others after it" : "");
    grid->cells.rows = reading.filled_rows;
    return check_decimal_marks(&reading, error) && settle_columns(grid, error);
}
