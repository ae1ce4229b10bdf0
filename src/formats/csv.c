#include "formats/csv.h"

#include "base/files.h"
#include "base/limits.h"
#include "formats/csv_header.h"
#include "formats/numbers.h"

#include <string.h>

#define NUMBER_PARTS "0123456789.:\" "
#define FORMULA_STARTS "=+-@\t\r"

typedef struct {
    int row;
    const char *heading, *text;
} OtherCell;

struct CsvFile {
    char *path;
    CsvHeader header;
    const char *headings[CSV_MOST_COLUMNS];
    GStringChunk *texts;
    GPtrArray *cells;            /* rows x columns */
    GArray *lines;               /* of int */
    GPtrArray *other_headings;   /* for each place in a row; NULL where a column was asked for */
    GArray *others;              /* of OtherCell: the filled ones, by row */
    bool sure_point, sure_comma; /* some number has it as its decimal mark beyond doubt */
};

void csv_file_free(CsvFile *csv) {
    if (!csv)
        return;
    g_free(csv->path);
    csv_header_clear(&csv->header);
    g_string_chunk_free(csv->texts);
    g_ptr_array_unref(csv->cells);
    g_array_unref(csv->lines);
    g_ptr_array_unref(csv->other_headings);
    g_array_unref(csv->others);
    g_free(csv);
}

static CsvFile *csv_file_new(const char *path, const CsvColumn *columns) {
    CsvFile *csv = g_new0(CsvFile, 1);
    csv->path = g_strdup(path);
    csv_header_start(&csv->header, columns);
    csv->texts = g_string_chunk_new(4096);
    csv->cells = g_ptr_array_new();
    csv->lines = g_array_new(false, false, sizeof(int));
    csv->other_headings = g_ptr_array_new();
    csv->others = g_array_new(false, false, sizeof(OtherCell));
    return csv;
}

#define COLUMN_NAME(csv, column) CSV_ROLE((csv)->header.columns[column])

static bool looks_like_formula(const char *text) {
    text += strspn(text, "'");
    return *text && strchr(FORMULA_STARTS, *text);
}

const char *csv_cell_text(const char *cell) {
    return cell + (*cell == '\'' && looks_like_formula(cell));
}

static void note_decimal_mark(CsvFile *csv, const char *cell) {
    bool doubtful = false;
    double value = 0;
    char mark = number_decimal_mark(cell, &doubtful);
    bool *sure = mark == '.' ? &csv->sure_point : &csv->sure_comma;
    *sure = *sure || (mark && !doubtful && number_parse(cell, &value));
}

/* A comment, or the header again, as where files were joined. */
static bool is_remark(const CsvFile *csv, const CsvRow *row) {
    return (row->cells[0][0] == '#' && row->count == 1) || csv_header_repeats(&csv->header, row);
}

static void keep_other_headings(CsvFile *csv, const CsvRow *row) {
    for (int i = 0; i < row->width; i++)
        g_ptr_array_add(
            csv->other_headings,
            g_string_chunk_insert(csv->texts, i < row->count ? csv_cell_text(row->cells[i]) : ""));
    for (int column = 0; column < csv->header.count; column++)
        if (csv->header.at[column] >= 0 && csv->header.at[column] < row->count) {
            int at = csv->header.at[column];
            csv->headings[column] = g_string_chunk_insert(csv->texts, row->cells[at]);
            csv->other_headings->pdata[at] = NULL;
        }
}

static void keep_other_cells(CsvFile *csv, const CsvRow *row) {
    for (int i = 0; i < MIN(row->count, (int)csv->other_headings->len); i++) {
        OtherCell cell = {csv_rows(csv), csv->other_headings->pdata[i]};
        if (!cell.heading || !*row->cells[i])
            continue;
        cell.text = g_string_chunk_insert(csv->texts, csv_cell_text(row->cells[i]));
        g_array_append_val(csv->others, cell);
    }
}

static bool keep_row(const CsvRow *row, void *data, GError **error) {
    CsvFile *csv = data;
    if (row->line == csv->header.line && !csv->header.by_number)
        keep_other_headings(csv, row);
    if (row->line <= csv->header.line || is_remark(csv, row))
        return true;
    if (csv_rows(csv) == LIMIT_SEGMENTS)
        return fail(error, ERROR_LIMIT, "%s has more than the limit of %d rows; split it",
                    csv->path, LIMIT_SEGMENTS);
    if (row->count > csv->header.width)
        return fail(error, ERROR_INPUT,
                    "%s:%d: this row has %d cells, but there are %d columns; put quotes around a "
                    "cell that holds '%c'",
                    csv->path, row->line, row->count, csv->header.width, csv->header.delimiter);
    for (int column = 0; column < csv->header.count; column++) {
        int at = csv->header.at[column];
        const char *cell = at >= 0 && at < row->count ? row->cells[at] : "";
        if (!*cell && !csv->header.columns[column].optional)
            return fail(error, ERROR_INPUT,
                        "%s:%d: this row has no '%.*s'; fill it in, or remove the row", csv->path,
                        row->line, COLUMN_NAME(csv, column));
        cell = csv_cell_text(cell);
        note_decimal_mark(csv, cell);
        g_ptr_array_add(csv->cells, g_string_chunk_insert(csv->texts, cell));
    }
    keep_other_cells(csv, row);
    g_array_append_val(csv->lines, row->line);
    return true;
}

CsvFile *csv_file_read_as(const char *path, const CsvColumn *columns, TextOptions options,
                          GError **error) {
    g_autoptr(CsvFile) csv = csv_file_new(path, columns);
    g_autofree char *text = file_read_text_as(path, options.encoding, error);
    bool read = text && csv_header_find(&csv->header, text, path, options.columns, error) &&
                csv_header_check(&csv->header, path, error) &&
                csv_scan(text, path, csv->header.delimiter, keep_row, csv, error);
    return read ? g_steal_pointer(&csv) : NULL;
}

CsvFile *csv_file_read(const char *path, const CsvColumn *columns, GError **error) {
    return csv_file_read_as(path, columns, (TextOptions){0}, error);
}

/* From the first line that starts with a number, where a comma may be its decimal mark. */
static char bare_delimiter(const char *text) {
    while (*text && !g_ascii_isdigit(text[strspn(text, "\" ")])) {
        text += strcspn(text, "\r\n");
        text += *text != '\0';
    }
    text += strspn(text, NUMBER_PARTS);
    text += *text == ',' ? 1 + strspn(text + 1, NUMBER_PARTS) : 0;
    return *text == ';' || *text == '\t' ? *text : ',';
}

static bool is_title(const CsvRow *row) {
    return row->count == 1 && !g_ascii_isdigit(row->cells[0][0]);
}

static bool keep_first_cells(const CsvRow *row, void *data, GError **error G_GNUC_UNUSED) {
    for (int i = 0; !is_title(row) && i < row->count; i++)
        g_ptr_array_add(data, g_strdup(row->cells[i]));
    return is_title(row);
}

GPtrArray *csv_first_bare_row_new(const char *path, const char *encoding) {
    GPtrArray *cells = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *text = file_peek_text(path, encoding);
    csv_scan(text, path, bare_delimiter(text), keep_first_cells, cells, NULL);
    return cells;
}

static bool keep_bare_row(const CsvRow *row, void *data, GError **error) {
    return (csv_rows(data) == 0 && is_title(row)) || keep_row(row, data, error);
}

CsvFile *csv_file_read_bare(const char *path, const CsvColumn *columns, const char *encoding,
                            GError **error) {
    g_autoptr(CsvFile) csv = csv_file_new(path, columns);
    g_autofree char *text = file_read_text_as(path, encoding, error);
    if (!text)
        return NULL;
    csv->header.delimiter = bare_delimiter(text);
    csv->header.width = csv->header.count;
    for (int column = 0; column < csv->header.count; column++)
        csv->header.at[column] = column;
    bool read = csv_scan(text, path, csv->header.delimiter, keep_bare_row, csv, error);
    return read ? g_steal_pointer(&csv) : NULL;
}

bool csv_file_has_columns_as(const char *path, const CsvColumn *columns, TextOptions options) {
    g_autoptr(CsvFile) csv = csv_file_new(path, columns);
    g_autofree char *text = file_peek_text(path, options.encoding);
    return csv_header_find(&csv->header, text, path, options.columns, NULL);
}

bool csv_file_has_columns(const char *path, const CsvColumn *columns) {
    return csv_file_has_columns_as(path, columns, (TextOptions){0});
}

const char *csv_heading(const CsvFile *csv, int column) {
    const char *heading = csv->headings[column];
    return heading || csv->header.at[column] < 0 ? heading : "";
}

TimeUnit csv_unit(const CsvFile *csv, int column) {
    return csv->header.units[column];
}

char *csv_roles_new(const CsvFile *csv) {
    g_autoptr(GString) roles = g_string_new(NULL);
    for (int column = 0; column < csv->header.count; column++) {
        const char *heading = csv->headings[column];
        g_autofree char *role = g_strdup_printf("%.*s", COLUMN_NAME(csv, column));
        if (heading && g_ascii_strcasecmp(heading, role) != 0)
            g_string_append_printf(roles, "%s'%s' as %s", roles->len ? ", " : "", heading, role);
    }
    return roles->len ? g_strdup(roles->str) : NULL;
}

int csv_rows(const CsvFile *csv) {
    return (int)csv->lines->len;
}

int csv_line(const CsvFile *csv, int row) {
    return g_array_index(csv->lines, int, row);
}

const char *csv_text(const CsvFile *csv, int row, int column) {
    return g_ptr_array_index(csv->cells, (size_t)row * csv->header.count + column);
}

const char *csv_other_heading(const CsvFile *csv, int index) {
    for (guint i = 0; i < csv->other_headings->len; i++)
        if (csv->other_headings->pdata[i] && index-- == 0)
            return csv->other_headings->pdata[i];
    return NULL;
}

void csv_name_other_columns(CsvFile *csv) {
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL); /* of those without a name */
    for (guint i = 0; i < csv->other_headings->len; i++) {
        char *heading = csv->other_headings->pdata[i];
        if (heading && (!*heading || !g_hash_table_add(seen, heading)))
            g_hash_table_insert(places, heading, &csv->other_headings->pdata[i]);
    }
    for (guint i = 0; i < csv->others->len; i++) {
        OtherCell *cell = &g_array_index(csv->others, OtherCell, i);
        void **place = g_hash_table_lookup(places, cell->heading);
        if (place && *place == cell->heading) {
            g_autofree char *name =
                g_strdup_printf("column %d", (int)(place - csv->other_headings->pdata) + 1);
            *place = g_string_chunk_insert(csv->texts, name);
        }
        cell->heading = place ? *place : cell->heading;
    }
}

json_t *csv_other_cells_new(const CsvFile *csv, int row) {
    const OtherCell *others = (const OtherCell *)csv->others->data;
    guint first = 0;
    for (guint end = csv->others->len; first < end;) {
        guint middle = first + (end - first) / 2;
        if (others[middle].row < row)
            first = middle + 1;
        else
            end = middle;
    }
    json_t *cells = NULL;
    for (guint i = first; i < csv->others->len && others[i].row == row; i++) {
        if (!*others[i].heading)
            continue;
        cells = cells ? cells : json_object();
        json_object_set_new(cells, others[i].heading, json_text(others[i].text));
    }
    return cells;
}

static bool bad_cell(const CsvFile *csv, int row, int column, const char *fault, GError **error) {
    return fail(error, ERROR_INPUT, "%s:%d: the %.*s '%s' %s", csv->path, csv_line(csv, row),
                COLUMN_NAME(csv, column), csv_text(csv, row, column), fault);
}

/* 1,234 is a fraction only in a file that writes its other fractions that way. */
static bool check_decimal_mark(const CsvFile *csv, int row, int column, GError **error) {
    bool doubtful = false;
    char mark = number_decimal_mark(csv_text(csv, row, column), &doubtful);
    bool point = csv->sure_point, comma = csv->sure_comma;
    bool fraction =
        mark == '.' ? point || !comma : comma || (!point && csv->header.delimiter == ';');
    return !doubtful || fraction ||
           bad_cell(csv, row, column,
                    "may be a fraction or have a thousands separator; use one decimal mark "
                    "throughout, and no separators",
                    error);
}

bool csv_number(const CsvFile *csv, int row, int column, double *value, GError **error) {
    const char *cell = csv_text(csv, row, column);
    if (*cell && !(number_parse(cell, value) && isfinite(*value)))
        return bad_cell(csv, row, column, "is not a number; correct it", error);
    return check_decimal_mark(csv, row, column, error);
}

bool csv_seconds_at(const CsvFile *csv, int row, int column, double rate, double *value,
                    GError **error) {
    const char *cell = csv_text(csv, row, column);
    if (!*cell)
        return true;
    TimeUnit unit = csv_unit(csv, column);
    if (rate <= 0 && time_counts_frames(cell, unit))
        return bad_cell(csv, row, column,
                        "counts frames; say how many make a second with --rate, if need be through "
                        "`stepwise convert`",
                        error);
    if (!(time_parse(cell, unit, rate, value) && *value >= 0 && *value <= LIMIT_SECONDS))
        return bad_cell(csv, row, column,
                        "is not a time in a recording; write seconds (72.5) or mm:ss (01:12.5)",
                        error);
    /* Frames and milliseconds come whole, so there 1,234 is never taken for a fraction. */
    bool doubtful = false;
    if (number_decimal_mark(cell, &doubtful) == ',' && doubtful && time_unit_is_fine(unit))
        return bad_cell(csv, row, column, "may have a thousands separator; write it without",
                        error);
    return check_decimal_mark(csv, row, column, error);
}

bool csv_seconds(const CsvFile *csv, int row, int column, double *value, GError **error) {
    return csv_seconds_at(csv, row, column, 0, value, error);
}

void csv_append_text(GString *out, const char *text) {
    bool quoted =
        strpbrk(text, CSV_DELIMITERS "\"\r\n") || *text == ' ' || g_str_has_suffix(text, " ");
    g_string_append(out, quoted ? "\"" : "");
    g_string_append(out, looks_like_formula(text) ? "'" : "");
    for (const char *at = text; *at; at++) {
        if (*at == '"')
            g_string_append_c(out, '"');
        g_string_append_c(out, *at);
    }
    g_string_append(out, quoted ? "\"" : "");
}
