#include "formats/text_table.h"

#include "base/files.h"
#include "formats/csv_scan.h"
#include "formats/numbers.h"
#include "formats/table_shape.h"

#include <float.h>
#include <string.h>

/* The layout is judged from this many lines at the start. */
enum { SAMPLED_LINES = 40 };

typedef struct {
    char delimiter;
    int first_line; /* of the numbers */
    int rows;       /* of numbers, among the sampled lines */
    int width;      /* cells in the widest of them */
    int header_width;
    bool has_index; /* the header says that the first column is no feature */
} Layout;

/* Runs of blanks are one delimiter. A comment becomes an empty row. */
static CsvRow without_padding(const CsvRow *row, char delimiter) {
    CsvRow kept = *row;
    if (delimiter == ' ') {
        kept.count = 0;
        for (int i = 0; i < row->count; i++)
            if (*row->cells[i])
                kept.cells[kept.count++] = row->cells[i];
    }
    return kept.cells[0][0] == '#' ? (CsvRow){0} : kept;
}

static bool is_among(const char *cell, const char *const *words) {
    g_autofree char *plain = g_ascii_strdown(cell, -1);
    return g_strv_contains(words, plain);
}

/* pandas heads unnamed columns with their numbers, and its index with nothing. */
static bool counts_columns(const CsvRow *row) {
    int first = !*row->cells[0];
    for (int i = first; i < row->count; i++) {
        char number[16];
        g_snprintf(number, sizeof number, "%d", i - first);
        if (!g_str_equal(row->cells[i], number))
            return false;
    }
    return row->count > 2 || first;
}

/* A missing value is a fault in the numbers, and does not make its row a header. */
static bool holds_numbers(const CsvRow *row, const Layout *layout) {
    static const char *const missing[] = {"", "na", "n/a", "#n/a", "null", "none", "?", "-", NULL};
    if (layout->rows + layout->header_width == 0 && strchr(",;", layout->delimiter) &&
        counts_columns(row))
        return false;
    double value = 0;
    for (int i = layout->has_index && row->count == layout->header_width; i < row->count; i++) {
        const char *cell = row->cells[i];
        if ((!number_parse(cell, &value) || strchr(cell, ' ')) && !is_among(cell, missing))
            return false;
    }
    return true;
}

static bool sample_row(const CsvRow *raw, void *data, GError **error G_GNUC_UNUSED) {
    static const char *const indexes[] = {"",  "unnamed: 0", "index",     "frame",
                                          "t", "time",       "timestamp", NULL};
    Layout *layout = data;
    CsvRow row = without_padding(raw, layout->delimiter);
    if (row.count > 0 && holds_numbers(&row, layout)) {
        layout->first_line = layout->rows++ ? layout->first_line : row.line;
        layout->width = MAX(layout->width, row.count);
    } else if (row.count > 0 && layout->rows <= 1 && layout->width <= 1) {
        /* A lone number above text is a title, such as a year. */
        *layout = (Layout){layout->delimiter, .header_width = row.count,
                           .has_index = row.count > 1 && is_among(row.cells[0], indexes)};
    }
    return raw->line < SAMPLED_LINES;
}

/* The first delimiter that splits lines into numbers. Commas come last: they may be decimal. */
static Layout find_layout(const char *text) {
    Layout best = {0};
    for (const char *delimiter = ";\t ,"; *delimiter && best.width < 2; delimiter++) {
        Layout layout = {*delimiter};
        csv_scan(text, "", *delimiter, sample_row, &layout, NULL);
        best = layout.width > best.width ? layout : best;
    }
    best.has_index = best.has_index && best.header_width == best.width;
    return best;
}

typedef struct {
    const char *path;
    Layout layout;
    bool transposed;
    int rows;     /* so far */
    Matrix table; /* empty while the rows are only counted */
} Reading;

static bool store_row(Reading *reading, const CsvRow *row, GError **error) {
    int first = reading->layout.has_index;
    for (int i = first; i < row->count; i++) {
        double value = 0;
        bool number = number_parse(row->cells[i], &value);
        if (!number || !(fabs(value) <= FLT_MAX))
            return fail(error, ERROR_INPUT, "%s:%d: column %d holds '%s', which is %s; replace it",
                        reading->path, row->line, i + 1, row->cells[i],
                        !number        ? "not a number"
                        : isnan(value) ? "NaN"
                                       : "infinite or too large");
        if (reading->transposed)
            matrix_row(reading->table, i - first)[reading->rows] = (float)value;
        else
            matrix_row(reading->table, reading->rows)[i - first] = (float)value;
    }
    return true;
}

static bool read_row(const CsvRow *raw, void *data, GError **error) {
    Reading *reading = data;
    CsvRow row = without_padding(raw, reading->layout.delimiter);
    if (row.line < reading->layout.first_line || row.count == 0)
        return true;
    if (row.count != reading->layout.width)
        return fail(error, ERROR_INPUT,
                    "%s:%d: this row has %d columns but others have %d; give every row the same "
                    "features",
                    reading->path, row.line, row.count, reading->layout.width);
    if (reading->table.data && !store_row(reading, &row, error))
        return false;
    return ++reading->rows <= LIMIT_ROWS ||
           fail(error, ERROR_LIMIT, "%s has more than the limit of %d rows; split it",
                reading->path, LIMIT_ROWS);
}

bool text_table_recognise(const char *path) {
    g_autofree char *text = file_read_text(path, NULL);
    return text && find_layout(text).rows > 0;
}

bool text_table_read(const char *path, bool transposed, Matrix *matrix, GError **error) {
    g_autofree char *text = file_read_text(path, error);
    if (!text)
        return false;
    Layout layout = find_layout(text);
    if (layout.rows == 0)
        return fail(error, ERROR_INPUT,
                    "%s does not start with rows of numbers; write one row for each sample, and "
                    "no columns of text",
                    path);
    Reading counting = {path, layout};
    if (!csv_scan(text, path, layout.delimiter, read_row, &counting, error))
        return false;
    int rows = counting.rows, cols = layout.width - layout.has_index;
    g_auto(Matrix) table = {0};
    if (!table_alloc(&table, path, transposed ? cols : rows, transposed ? rows : cols, error) ||
        !csv_scan(text, path, layout.delimiter, read_row,
                  &(Reading){path, layout, transposed, .table = table}, error))
        return false;
    matrix_clear(matrix);
    *matrix = matrix_steal(&table);
    return true;
}
