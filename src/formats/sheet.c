/* The tables of a procedure that users edit, with any columns that they add. */
#include "formats/words.h"

#include "formats/csv.h"
#include "formats/segments/format.h"

enum { STEP, RECORDING, START, END, CONFIDENCE };
static const CsvColumn columns[WORD_KINDS][6] = {
    {{CSV_STEP}, {CSV_RECORDING}, {CSV_START}, {CSV_END}, {"confidence", .optional = true}},
    {{CSV_STEP}, {CSV_RECORDING}, {CSV_TIME}},
    {{CSV_STEP}, {CSV_RECORDING}},
    {{OUTLINE_STEP}},
};
static const char *const HEADERS[WORD_KINDS] = {"recording,start,end,step,confidence",
                                                "recording,time,step", "recording,step", "step"};

static json_t *notes_new(const char *notes) {
    json_t *cells = notes ? json_loads(notes, 0, NULL) : NULL;
    return cells ? cells : json_object();
}

static const char *notes_kept(Segments *rows, const json_t *cells) {
    g_autofree char *text =
        json_object_size(cells) ? json_dumps(cells, JSON_COMPACT | JSON_SORT_KEYS) : NULL;
    return text ? segments_name(rows, text) : NULL;
}

char *row_note_new(const Segment *row, const char *heading) {
    g_autoptr(json_t) cells = notes_new(row->notes);
    return g_strdup(json_get_text(cells, heading));
}

void row_set_note(Segments *rows, Segment *row, const char *heading, const char *text) {
    g_autoptr(json_t) cells = notes_new(row->notes);
    if (text)
        json_object_set_new(cells, heading, json_text(text));
    else
        json_object_del(cells, heading);
    row->notes = notes_kept(rows, cells);
}

void row_add_notes(Segments *rows, Segment *row, const char *notes) {
    if (!notes)
        return;
    g_autoptr(json_t) cells = notes_new(row->notes), others = notes_new(notes);
    const char *heading = NULL;
    json_t *other = NULL;
    json_object_foreach(others, heading, other) {
        const char *own = json_get_text(cells, heading);
        g_autofree char *all = g_strconcat("; ", own ? own : "", "; ", NULL);
        g_autofree char *one = g_strconcat("; ", json_string_value(other), "; ", NULL);
        if (!own)
            json_object_set(cells, heading, other);
        else if (!strstr(all, one))
            json_object_set_new(cells, heading,
                                json_sprintf("%s; %s", own, json_string_value(other)));
    }
    row->notes = notes_kept(rows, cells);
}

/* The outline's descriptions go by one heading, however it is spelled. */
static const char *heading_kept(const char *heading, WordKind kind) {
    return kind == WORD_OUTLINE && headings_equal(heading, OUTLINE_DESCRIPTION)
               ? OUTLINE_DESCRIPTION
               : heading;
}

static bool read_row(const CsvFile *csv, int index, WordKind kind, const SegmentFile *file,
                     Segments *rows, GError **error) {
    Segment row = {kind == WORD_OUTLINE ? "outline" : csv_text(csv, index, RECORDING), index,
                   .step = csv_text(csv, index, STEP), .confidence = NAN,
                   .line = csv_line(csv, index)};
    if (kind <= WORD_MARKS && !csv_seconds(csv, index, START, &row.start, error))
        return false;
    row.end = row.start;
    if (kind == WORD_SEGMENTS && (!csv_seconds(csv, index, END, &row.end, error) ||
                                  !csv_number(csv, index, CONFIDENCE, &row.confidence, error)))
        return false;
    g_autoptr(json_t) cells = csv_other_cells_new(csv, index), kept = json_object();
    const char *heading = NULL;
    json_t *cell = NULL;
    json_object_foreach(cells, heading, cell)
        json_object_set(kept, heading_kept(heading, kind), cell);
    row.notes = notes_kept(rows, kept);
    return segment_file_add(file, rows, row, error);
}

Segments *sheet_read_as(const char *path, WordKind kind, TextOptions text, json_t *headings,
                        GError **error) {
    g_autoptr(CsvFile) csv = csv_file_read_as(path, columns[kind], text, error);
    if (!csv)
        return NULL;
    csv_name_other_columns(csv);
    for (int i = 0; headings && csv_other_heading(csv, i); i++)
        if (*csv_other_heading(csv, i))
            json_array_append_new(headings,
                                  json_text(heading_kept(csv_other_heading(csv, i), kind)));
    g_autoptr(Segments) rows = segments_new();
    for (int i = 0; i < csv_rows(csv); i++)
        if (!read_row(csv, i, kind, &(SegmentFile){.path = path}, rows, error))
            return NULL;
    segments_sort(rows);
    if (kind >= WORD_TRANSCRIPTS)
        rows_number(rows);
    return g_steal_pointer(&rows);
}

Segments *sheet_read(const char *path, WordKind kind, json_t *headings, GError **error) {
    return kind == WORD_OUTLINE ? outline_read(path, (TextOptions){0}, headings, error)
                                : sheet_read_as(path, kind, (TextOptions){0}, headings, error);
}

/* An object, for its keys in their order. */
static json_t *other_columns_new(const Segments *rows, WordKind kind, const json_t *headings) {
    json_t *others = json_object();
    if (kind == WORD_OUTLINE)
        json_object_set_new(others, OUTLINE_DESCRIPTION, json_null());
    for (size_t i = 0; i < json_array_size(headings); i++)
        json_object_set_new(others, json_string_value(json_array_get(headings, i)), json_null());
    for (int i = 0; i < rows->count; i++)
        if (rows->rows[i].notes)
            json_object_update_new(others, notes_new(rows->rows[i].notes));
    return others;
}

static void append_row(GString *out, const Segment *row, WordKind kind) {
    if (kind != WORD_OUTLINE) {
        csv_append_text(out, row->recording);
        g_string_append_c(out, ',');
    }
    for (int i = 0; i < (kind == WORD_SEGMENTS ? 2 : kind == WORD_MARKS); i++) {
        append_decimal(out, i ? row->end : row->start);
        g_string_append_c(out, ',');
    }
    csv_append_text(out, row->step);
    if (kind == WORD_SEGMENTS)
        g_string_append_c(out, ',');
    if (kind == WORD_SEGMENTS && segment_is_guess(row))
        append_decimal(out, row->confidence);
}

char *sheet_text_new(const Segments *rows, WordKind kind, const json_t *headings) {
    g_autoptr(json_t) others = other_columns_new(rows, kind, headings);
    GString *out = g_string_new(HEADERS[kind]);
    for (void *at = json_object_iter(others); at; at = json_object_iter_next(others, at))
        csv_append_text(g_string_append_c(out, ','), json_object_iter_key(at));
    g_string_append_c(out, '\n');
    for (int i = 0; i < rows->count; i++) {
        append_row(out, &rows->rows[i], kind);
        g_autoptr(json_t) cells = rows->rows[i].notes ? notes_new(rows->rows[i].notes) : NULL;
        for (void *at = json_object_iter(others); at; at = json_object_iter_next(others, at)) {
            const char *cell = json_get_text(cells, json_object_iter_key(at));
            csv_append_text(g_string_append_c(out, ','), cell ? cell : "");
        }
        g_string_append_c(out, '\n');
    }
    return g_string_free(out, false);
}
