/* The task's steps in their usual order: a table, or a list as people type one. */
#include "formats/words.h"

#include "base/files.h"
#include "base/limits.h"
#include "formats/csv.h"
#include "formats/segments/format.h"

#include <string.h>

static bool is_table(const char *path, TextOptions text) {
    static const CsvColumn described[] = {{OUTLINE_STEP}, {OUTLINE_DESCRIPTION}, {0}};
    static const CsvColumn bare[] = {{OUTLINE_STEP}, {0}};
    bool named = path_has_extension(path, ".csv") || path_has_extension(path, ".tsv");
    return csv_file_has_columns_as(path, named ? bare : described, text);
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

/* A spreadsheet quotes a cell that has a comma, even in a file of one column. */
static void unquote(char *line) {
    size_t length = strlen(line), kept = 0;
    if (length < 2 || *line != '"' || line[length - 1] != '"')
        return;
    for (size_t i = 1; i < length - 1; i += 1 + (line[i] == '"' && line[i + 1] == '"'))
        line[kept++] = line[i];
    line[kept] = '\0';
}

/* Numbers and bullets are no part of the names where every line has one. */
static Segments *read_list(const char *path, TextOptions options, GError **error) {
    g_autofree char *text = file_read_text_as(path, options.encoding, error);
    g_autoptr(Segments) rows = segments_new();
    char *rest = text, *line = NULL;
    bool marked = true;
    for (int number = 1; text && (line = next_line(&rest)); number++) {
        if (path_has_extension(path, ".csv"))
            unquote(g_strstrip(line));
        if (!*g_strstrip(line) || *line == '#' || (rows->count == 0 && is_heading(line)))
            continue;
        marked &= marker_length(line) > 0;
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
    if (rows && rows->count > LIMIT_STEPS) {
        g_set_error(error, STEPWISE_ERROR, ERROR_LIMIT,
                    "%s has more than the limit of %d steps; give one task at a time", path,
                    LIMIT_STEPS);
        return NULL;
    }
    return g_steal_pointer(&rows);
}
