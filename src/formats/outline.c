/* The task's steps in their usual order: a table, or a list as people type one. */
#include "formats/words.h"

#include "base/files.h"
#include "base/limits.h"
#include "formats/csv.h"
#include "formats/segments/format.h"

#include <string.h>

static bool is_named_as_table(const char *path) {
    return path_has_extension(path, ".csv") || path_has_extension(path, ".tsv");
}

static bool is_table(const char *path, TextOptions text) {
    static const CsvColumn described[] = {{OUTLINE_STEP}, {OUTLINE_DESCRIPTION}, {0}};
    static const CsvColumn bare[] = {{OUTLINE_STEP}, {0}};
    return csv_file_has_columns_as(path, is_named_as_table(path) ? bare : described, text);
}

/* The length of "1. ", "2) " or a bullet at the start of a line. */
static size_t marker_length(const char *line) {
    size_t length = strspn(line, "0123456789");
    if (length)
        length = line[length] == '.' || line[length] == ')' ? length + 1 : 0;
    else
        length = *line == '-' || *line == '*' ? 1 : g_str_has_prefix(line, "•") ? strlen("•") : 0;
    size_t blanks = strspn(line + length, " \t");
    return length && blanks && line[length + blanks] ? length + blanks : 0;
}

static bool is_heading(const char *line) {
    Heading heading = heading_words(line);
    return heading_spelling(&heading, "step|steps") >= 0;
}

/* A table without our header is a list only if it has one column. A spreadsheet quotes a cell that
 * has a comma even there. */
static bool take_only_cell(char *line, const char *path, int number, GError **error) {
    size_t length = strlen(line), kept = 0;
    bool quoted = length > 2 && *line == '"' && line[length - 1] == '"';
    bool one = quoted || !strpbrk(line, ",;\t");
    for (size_t i = 1; quoted && i < length - 1; i += 1 + (line[i] == '"')) {
        one &= line[i] != '"' || line[i + 1] == '"';
        line[kept++] = line[i];
    }
    line[quoted ? kept : length] = '\0';
    return one || fail(error, ERROR_INPUT,
                       "%s:%d: this row has several cells; start with the header step,description, "
                       "or name the file .txt if each line is one step",
                       path, number);
}

/* Around a list that was copied from a chat or a page of Markdown. */
static bool is_fence(const char *line) {
    return g_str_has_prefix(line, "```");
}

/* Numbers and bullets are no part of the names where every line has one. */
static Segments *read_list(const char *path, TextOptions options, GError **error) {
    g_autofree char *text = file_read_text_as(path, options.encoding, error);
    g_autoptr(Segments) rows = segments_new();
    char *rest = text, *line = NULL;
    bool marked = true;
    for (int number = 1; text && (line = next_line(&rest)); number++) {
        if (!*g_strstrip(line) || *line == '#' || is_fence(line) ||
            (rows->count == 0 && is_heading(line)))
            continue;
        if (is_named_as_table(path) && !take_only_cell(line, path, number, error))
            return NULL;
        marked &= marker_length(line) > 0;
        if (rows->count > LIMIT_STEPS)
            break;
        Segment row = {"outline", rows->count, rows->count, line, NAN, number};
        if (!segments_add(rows, row, error))
            return NULL;
    }
    g_autoptr(Segments) steps = segments_new();
    for (int i = 0; i < rows->count; i++) {
        Segment row = rows->rows[i];
        row.step += marked ? marker_length(row.step) : 0;
        if (!segment_file_add(&(SegmentFile){.path = path}, steps, row, error))
            return NULL;
    }
    return text ? g_steal_pointer(&steps) : NULL;
}

static bool check_no_labels(const char *path, TextOptions text, GError **error) {
    static const CsvColumn labels[] = {{CSV_RECORDING}, {CSV_STEP}, {0}};
    return !csv_file_has_columns_as(path, labels, text) ||
           fail(error, ERROR_INPUT,
                "%s has a column of recordings, so it is no outline; give it with --labels", path);
}

Segments *outline_read(const char *path, TextOptions options, json_t *headings, GError **error) {
    options.columns = NULL; /* those are the labels' */
    bool table = is_table(path, options);
    if (!check_no_labels(path, options, error))
        return NULL;
    g_autoptr(Segments) rows = table ? sheet_read_as(path, WORD_OUTLINE, options, headings, error)
                                     : read_list(path, options, error);
    if (rows && rows->count > 0 && is_fence(rows->rows[rows->count - 1].step))
        rows->count--;
    if (rows && rows->count > LIMIT_STEPS) {
        g_set_error(error, STEPWISE_ERROR, ERROR_LIMIT,
                    "%s has more than the limit of %d steps; give one task at a time", path,
                    LIMIT_STEPS);
        return NULL;
    }
    return g_steal_pointer(&rows);
}
