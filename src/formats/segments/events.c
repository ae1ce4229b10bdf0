#include "formats/segments/table.h"

#include "base/files.h"

enum { TIME, STEP, STATUS, RECORDING, SUBJECT };
static const CsvColumn columns[] = {
    {"time|time relative sf|timestamp"}, {CSV_STEP},
    {"status|behavior type|event type"}, {CSV_RECORDING, .optional = true},
    {"subject", .optional = true},       {0},
};

bool event_table_recognise(const char *path, TextOptions options) {
    if (!csv_file_has_columns_as(path, columns, options))
        return false;
    g_autofree char *text = file_peek_text(path, options.encoding);
    return g_regex_match_simple("\\b(start|begin)\\b", text, G_REGEX_CASELESS, 0);
}

typedef struct {
    const SegmentFile *file;
    const CsvFile *csv;
    GHashTable *open; /* of Segment, by recording, subject and step */
    int points;
} Events;

static bool read_event(Events *events, int index, Segments *segments, GError **error) {
    const SegmentFile *file = events->file;
    const CsvFile *csv = events->csv;
    const char *named = csv_text(csv, index, RECORDING), *status = csv_text(csv, index, STATUS);
    Segment row = {*named ? named : file->name, .step = csv_text(csv, index, STEP),
                   .confidence = NAN, .line = csv_line(csv, index)};
    if (!table_row_seconds(file, csv, index, TIME, row.recording, &row.start, error))
        return false;
    Heading words = heading_words(status);
    g_autofree char *key =
        g_strjoin("\n", row.recording, csv_text(csv, index, SUBJECT), row.step, NULL);
    Segment *begun = g_hash_table_lookup(events->open, key);
    if (heading_has_word(&words, "point")) {
        events->points++;
        return true;
    }
    if (heading_has_word(&words, "start|begin") && !begun)
        return g_hash_table_insert(events->open, g_steal_pointer(&key),
                                   g_memdup2(&row, sizeof row));
    if (!heading_has_word(&words, "stop|end") || !begun)
        return fail(error, ERROR_INPUT,
                    "%s:%d: '%s' has the status '%s' where %s is due; pair each START with a STOP",
                    file->path, row.line, row.step, status, begun ? "STOP" : "START");
    row.end = row.start;
    row.start = begun->start;
    g_hash_table_remove(events->open, key);
    return segment_file_add(file, segments, row, error);
}

static const Segment *first_open(GHashTable *open) {
    const Segment *first = NULL;
    GHashTableIter each;
    void *row = NULL;
    for (g_hash_table_iter_init(&each, open); g_hash_table_iter_next(&each, NULL, &row);)
        first = first && first->line < ((Segment *)row)->line ? first : row;
    return first;
}

bool event_table_read(const SegmentFile *file, Segments *segments, GError **error) {
    g_autoptr(CsvFile) csv = csv_file_read_as(file->path, columns, file->options.text, error);
    g_autoptr(GHashTable) open = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    Events events = {file, csv, open};
    if (!csv)
        return false;
    for (int i = 0; i < csv_rows(csv); i++)
        if (!read_event(&events, i, segments, error))
            return false;
    const Segment *unended = first_open(open);
    if (unended)
        return fail(error, ERROR_INPUT, "%s:%d: '%s' starts and never stops; add its STOP",
                    file->path, unended->line, unended->step);
    table_tell_roles(file, csv, csv_heading(csv, RECORDING) != NULL);
    if (events.points)
        segment_file_warn(file, "passing over %d point events, which have no length",
                          events.points);
    return true;
}
