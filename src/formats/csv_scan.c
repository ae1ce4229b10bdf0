#include "formats/csv_scan.h"

#include "base/limits.h"

#include <csv.h>
#include <string.h>

typedef struct {
    CsvVisit visit;
    void *data;
    GError **error;
    bool padded, with_empty;
    GStringChunk *texts;
    GPtrArray *cells;
    int filled;   /* cells up to the last that is not empty */
    int row_line; /* where the open row started, or 0 between rows */
    bool stopped;
} Scan;

static void end_cell(void *text, size_t length, void *data) {
    Scan *scan = data;
    /* Any reader refuses a row this wide, so the rest of it need not be kept. */
    if (scan->cells->len > LIMIT_ROWS || (scan->padded && length == 0))
        return;
    g_ptr_array_add(scan->cells,
                    g_string_chunk_insert_len(scan->texts, length ? text : "", (gssize)length));
    if (length > 0)
        scan->filled = (int)scan->cells->len;
}

static void end_row(int terminator G_GNUC_UNUSED, void *data) {
    Scan *scan = data;
    CsvRow row = {(char **)scan->cells->pdata, scan->filled, scan->row_line, (int)scan->cells->len};
    if ((scan->with_empty ? row.width : row.count) > 0 && !scan->stopped)
        scan->stopped = !scan->visit(&row, scan->data, scan->error);
    g_ptr_array_set_size(scan->cells, 0);
    g_string_chunk_clear(scan->texts);
    scan->filled = scan->row_line = 0;
}

/* libcsv trims tabs too by default, even where they are the delimiter. */
static int is_blank(unsigned char c) {
    return c == ' ';
}

/* Feeds the parser one line at a time, to know the line numbers. */
static bool parse_lines(struct csv_parser *parser, const char *text, Scan *scan) {
    for (int line = 1; *text && !scan->stopped; line++) {
        size_t length = strcspn(text, "\r\n");
        length += g_str_has_prefix(text + length, "\r\n") ? 2 : text[length] != '\0';
        /* A stray quote within one line is text (a 5" nail). A cell that runs on over lines must
         * be well formed, or a forgotten quote would swallow the rows after it. */
        csv_set_opts(parser, CSV_REPALL_NL | (scan->row_line ? CSV_STRICT : 0));
        scan->row_line = scan->row_line ? scan->row_line : line;
        if (csv_parse(parser, text, length, end_cell, end_row, scan) != length)
            return false;
        text += length;
    }
    csv_set_opts(parser, CSV_STRICT | CSV_STRICT_FINI);
    return csv_fini(parser, end_cell, end_row, scan) == 0;
}

static bool scan_text(const char *text, const char *path, char delimiter, Scan scan) {
    g_autoptr(GStringChunk) texts = g_string_chunk_new(4096);
    g_autoptr(GPtrArray) cells = g_ptr_array_new();
    scan.texts = texts;
    scan.cells = cells;
    scan.padded = delimiter == ' ';
    struct csv_parser parser;
    csv_init(&parser, 0);
    csv_set_delim(&parser, delimiter);
    csv_set_space_func(&parser, is_blank);
    csv_set_blk_size(&parser, 1 << 16);
    bool parsed = parse_lines(&parser, text, &scan);
    csv_free(&parser);
    if (scan.stopped)
        return false;
    return parsed || fail(scan.error, ERROR_INPUT,
                          "%s:%d: a quote is not closed; put the whole cell in quotes, and double "
                          "the quotes inside it",
                          path, scan.row_line);
}

bool csv_scan(const char *text, const char *path, char delimiter, CsvVisit visit, void *data,
              GError **error) {
    return scan_text(text, path, delimiter, (Scan){visit, data, error});
}

bool csv_scan_all(const char *text, const char *path, char delimiter, CsvVisit visit, void *data,
                  GError **error) {
    return scan_text(text, path, delimiter, (Scan){visit, data, error, .with_empty = true});
}
