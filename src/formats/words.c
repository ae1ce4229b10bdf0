/* Chapters, marks and transcripts, told apart by their columns. */
#include "formats/words.h"

#include "base/files.h"
#include "formats/csv.h"
#include "formats/segments/format.h"

#include <string.h>

const char *const WORD_NAMES[] = {"segments", "marks", "transcripts", "outline"};

enum { RECORDING, STEP, START, TIME, END };
static const CsvColumn required[] = {{CSV_RECORDING}, {CSV_STEP}, {0}};
static const CsvColumn columns[] = {
    {CSV_RECORDING},
    {CSV_STEP, .optional = true},
    {CSV_START, .optional = true},
    {CSV_TIME, .optional = true},
    {CSV_END, .optional = true},
    {0},
};

typedef struct OtherTables {
    SegmentFile file;
    Segments *chapters, *marks, *transcripts;
    const SegmentFormat *segments; /* the format of the other files, or NULL */
    int count;                     /* files taken */
} OtherTables;

Words words_new(void) {
    Words words = {0};
    for (WordKind kind = 0; kind < WORD_KINDS; kind++)
        words.rows[kind] = segments_new();
    return words;
}

void words_clear(Words *words) {
    for (WordKind kind = 0; kind < WORD_KINDS; kind++)
        g_clear_pointer(&words->rows[kind], segments_free);
}

static bool is_other_table(const char *path, const SegmentFormat *format, TextOptions text) {
    return (!format || format == &csv_format || format == &mstcn_format) &&
           !segment_table_recognise(path, text) && csv_file_has_columns_as(path, required, text);
}

/* 12, 1:12.5, "12 s", 3m20s or 10:32 AM; but not "2nd try". */
static bool looks_like_time(const char *cell) {
    return g_regex_match_simple(
        "^[-+]?([.,]?[0-9]++[-/:.,;T ]*+(ms|secs?|seconds?|mins?|minutes?|[hmsfz]|[ap]m)? ?)+$",
        cell, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

typedef struct {
    int filled, times;
    bool counts; /* it goes up by one from row to row, except where a list begins */
    double last;
} ColumnLook;

static void look_at_cell(ColumnLook *look, const char *cell) {
    enum { LONGEST_TIME = 32, ENOUGH_CELLS = 200 };
    if (!cell || look->filled == ENOUGH_CELLS)
        return;
    double value = g_ascii_strtod(cell, NULL);
    look->counts = (look->filled == 0 || look->counts) && value == floor(value) &&
                   (value == look->last + 1 || value <= 1);
    look->last = value;
    look->filled++;
    look->times += strlen(cell) <= LONGEST_TIME && looks_like_time(cell);
}

static bool could_hold_time(const char *text, const ColumnLook *look) {
    Heading heading = heading_words(text);
    if (heading_spelling(&heading, "confidence|guess") >= 0)
        return false;
    bool numbering = g_str_equal(text, "#") || g_str_equal(text, "column 1") ||
                     heading_spelling(&heading, "order|index|number|no|position|id|row") >= 0;
    return look->times > 0 && 2 * look->times >= look->filled && !(numbering && look->counts);
}

static bool has_column(const CsvFile *csv, const char *heading) {
    for (int i = 0; csv_other_heading(csv, i); i++)
        if (headings_equal(csv_other_heading(csv, i), heading))
            return true;
    return false;
}

/* Segments whose end we did not see, or every frame of a recording, must not pass for less. */
static bool check_other_columns(CsvFile *csv, const char *path, const char *kind, GError **error) {
    csv_name_other_columns(csv);
    g_autoptr(GHashTable) looks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (int row = 0; row < csv_rows(csv); row++) {
        g_autoptr(json_t) cells = csv_other_cells_new(csv, row);
        const char *heading = NULL;
        json_t *cell = NULL;
        json_object_foreach(cells, heading, cell) {
            if (!g_hash_table_contains(looks, heading))
                g_hash_table_insert(looks, g_strdup(heading), g_new0(ColumnLook, 1));
            look_at_cell(g_hash_table_lookup(looks, heading), json_string_value(cell));
        }
    }
    if (has_column(csv, "progress"))
        return fail(
            error, ERROR_INPUT,
            "%s has the column 'progress', so it is what --per-frame writes, and no labels; "
            "give the segments, or remove the column if each row is a mark of yours",
            path);
    for (int i = 0; csv_other_heading(csv, i); i++) {
        const char *heading = csv_other_heading(csv, i);
        const ColumnLook *look = g_hash_table_lookup(looks, heading);
        if (look && could_hold_time(heading, look))
            return fail(error, ERROR_INPUT,
                        "%s: the column '%s' could hold times; if it does, head it 'start', 'end' "
                        "or 'time', and otherwise remove it to have the rows read as %s",
                        path, heading, kind);
    }
    return true;
}

static bool check_times(const CsvFile *csv, const char *path, GError **error) {
    const char *start = csv_heading(csv, START), *time = csv_heading(csv, TIME);
    if (csv_heading(csv, END))
        return fail(error, ERROR_INPUT,
                    "%s has the column '%s' but no 'start'; start with the header "
                    "recording,start,end,step",
                    path, csv_heading(csv, END));
    return !start || !time ||
           fail(error, ERROR_INPUT,
                "%s has the columns '%s' and '%s'; keep the first for chapters or the second for "
                "marks, or head one 'end' for segments",
                path, start, time);
}

static bool read_table(OtherTables *tables, const char *path, GError **error) {
    SegmentFile file = tables->file;
    file.path = path;
    g_autoptr(CsvFile) csv = csv_file_read_as(path, columns, file.options.text, error);
    if (!csv || !check_times(csv, path, error))
        return false;
    int column = csv_heading(csv, START) ? START : csv_heading(csv, TIME) ? TIME : -1;
    Segments *rows = column == START  ? tables->chapters
                     : column == TIME ? tables->marks
                                      : tables->transcripts;
    if (!check_other_columns(csv, path,
                             column == START  ? "chapters"
                             : column == TIME ? "marks"
                                              : "transcripts",
                             error))
        return false;
    for (int i = 0; i < csv_rows(csv); i++) {
        Segment row = {csv_text(csv, i, RECORDING), rows->count, .step = csv_text(csv, i, STEP),
                       .confidence = NAN, .line = csv_line(csv, i)};
        if (!*row.step && has_column(csv, "guess")) /* a question of `ask`, left open */
            continue;
        int empty = !*row.step ? STEP : column >= 0 && !*csv_text(csv, i, column) ? column : -1;
        if (empty >= 0)
            return fail(error, ERROR_INPUT,
                        "%s:%d: this row has no '%s'; fill it in, or remove the row", path,
                        row.line, csv_heading(csv, empty));
        double rate = segment_file_frame_rate(&file, row.recording);
        if (column >= 0 && !csv_seconds_at(csv, i, column, rate, &row.start, error))
            return false;
        row.end = row.start;
        if (!segment_file_add(&file, rows, row, error))
            return false;
    }
    tables->count++;
    return true;
}

bool other_tables_visit(OtherTables *others, const char *path, const SegmentFormat *format,
                        bool *taken, GError **error) {
    g_autofree char *name = g_path_get_basename(path);
    if (g_ascii_strncasecmp(name, "outline.", strlen("outline.")) == 0 &&
        !segment_file_recording(&others->file, "outline")) {
        if (others->file.options.job)
            job_note(others->file.options.job, "%s is passed over; --outline reads an outline.",
                     path);
        return *taken = true;
    }
    bool table = path_has_extension(path, ".csv") || path_has_extension(path, ".tsv") ||
                 path_has_extension(path, ".txt");
    if (table && is_other_table(path, format, others->file.options.text))
        return *taken = read_table(others, path, error);
    others->segments = format ? format : others->segments;
    return true;
}

bool other_tables_any(const OtherTables *others) {
    return others && others->count > 0;
}

/* Of chapters that start together, the last in its file holds. */
static bool close_chapters(const OtherTables *tables, Segments *segments, GError **error) {
    for (SegmentRun run = {0}; segments_next_run(tables->chapters, &run);) {
        const Recording *recording = segment_file_recording(&tables->file, run.rows->recording);
        for (int i = 0, next = 0; i < run.count; i = next) {
            Segment row = run.rows[i];
            for (; next < run.count && run.rows[next].start == row.start; next++)
                row = run.rows[next].line > row.line ? run.rows[next] : row;
            row.end = next < run.count ? run.rows[next].start
                                       : fmax(row.start, round(recording->end * 1000) / 1000);
            if (!segments_add(segments, row, error))
                return false;
        }
    }
    segments_sort(segments);
    return true;
}

void rows_number(Segments *lists) {
    for (SegmentRun run = {0}; segments_next_run(lists, &run);) {
        Segment *rows = lists->rows + (run.rows - lists->rows);
        for (int i = 0; i < run.count; i++)
            rows[i].start = rows[i].end = i;
    }
}

bool words_read(Words *words, const char *path, SegmentFileOptions options, GError **error) {
    g_autoptr(NameIndex) known = known_recordings_new(options);
    g_autoptr(Segments) chapters = segments_new();
    OtherTables tables = {{path, NULL, options, known},
                          chapters,
                          words->rows[WORD_MARKS],
                          words->rows[WORD_TRANSCRIPTS]};
    bool folder = g_file_test(path, G_FILE_TEST_IS_DIR);
    tables.segments = folder ? NULL : segment_format_of_input(&tables.file);
    if (!folder && is_other_table(path, tables.segments, options.text)) {
        tables.segments = NULL;
        if (!read_table(&tables, path, error))
            return false;
    } else {
        options.others = &tables;
        options.may_be_empty |= folder;
        segments_free(words->rows[WORD_SEGMENTS]);
        if (!(words->rows[WORD_SEGMENTS] = segments_read(path, options, error)))
            return false;
    }
    const SegmentFormat *format = tables.segments;
    words->confidence = !format || format == &csv_format || format == &json_format
                            ? CONFIDENCE_COPIED
                        : format == &elan_format ? CONFIDENCE_CHECKED
                                                 : CONFIDENCE_LOST;
    if (!segment_file_match(&tables.file, folder, chapters, error) ||
        !segment_file_match(&tables.file, folder, tables.marks, error) ||
        !segment_file_match(&tables.file, folder, tables.transcripts, error))
        return false;
    rows_number(tables.transcripts);
    return close_chapters(&tables, words->rows[WORD_SEGMENTS], error);
}
