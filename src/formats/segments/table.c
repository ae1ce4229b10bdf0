/* Tables of segments under our headings or another tool's: with an end or a duration, in any unit,
 * with or without a column for the recording. */
#include "formats/segments/table.h"

#include <string.h>

enum { RECORDING, START, END, STEP, CONFIDENCE };

#define DURATION "duration|dur|length"
/* No heading spells an empty name. */
#define NO_COLUMN                                                                                  \
    { "", .optional = true }
#define COLUMNS(recording, end)                                                                    \
    {                                                                                              \
        recording, {CSV_START}, {end}, {CSV_STEP}, {                                               \
            "confidence", .optional = true                                                         \
        }                                                                                          \
    }

typedef struct {
    bool lasts, has_recording;
    CsvColumn columns[CONFIDENCE + 2];
} Shape;

static const Shape SHAPES[] = {
    {false, true, COLUMNS({CSV_RECORDING}, CSV_END)},
    {true, true, COLUMNS({CSV_RECORDING}, DURATION)},
    {false, false, COLUMNS(NO_COLUMN, CSV_END)},
    {true, false, COLUMNS(NO_COLUMN, DURATION)},
};

/* The first shape that the file has; or with nearest, the first that --columns allows. */
static const Shape *shape_of(const char *path, TextOptions options, bool nearest) {
    g_autoptr(GArray) mapped = mapped_columns_new(options.columns);
    const Shape *allowed = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(SHAPES); i++) {
        const Shape *shape = &SHAPES[i];
        if ((!shape->has_recording && mapped_column(mapped, "recording")) ||
            (shape->lasts ? mapped_column(mapped, "end") != NULL
                          : mapped_column(mapped, "duration") && !mapped_column(mapped, "end")))
            continue;
        if (csv_file_has_columns_as(path, shape->columns, options))
            return shape;
        allowed = allowed ? allowed : shape;
    }
    return nearest ? allowed : NULL;
}

/* `eval` gives one --columns for two files, and the other may be our own output. */
static bool is_ours(const char *path, TextOptions options) {
    static const CsvColumn ours[] = {{"recording"}, {"start"}, {"end"}, {"step"}, {0}};
    return options.columns && csv_file_has_columns_as(path, ours, (TextOptions){options.encoding});
}

bool segment_table_recognise(const char *path, TextOptions options) {
    return shape_of(path, options, false) || is_ours(path, options) ||
           event_table_recognise(path, options);
}

bool table_row_seconds(const SegmentFile *file, const CsvFile *csv, int row, int column,
                       const char *recording, double *seconds, GError **error) {
    bool frames = time_counts_frames(csv_text(csv, row, column), csv_unit(csv, column));
    return csv_seconds_at(csv, row, column, frames ? segment_file_frame_rate(file, recording) : 0,
                          seconds, error);
}

void table_tell_roles(const SegmentFile *file, const CsvFile *csv, bool has_recording) {
    g_autofree char *roles = csv_roles_new(csv);
    if (roles || !has_recording)
        segment_file_note(file, "with %s%s%s", roles ? roles : "",
                          roles && !has_recording ? ", and " : "",
                          has_recording ? "" : "the file's name as recording");
}

/* Whether a column that was not asked for tells recordings apart: its cells name them, or the time
 * starts again wherever it changes. */
static bool holds_recordings(const SegmentFile *file, const CsvFile *csv, const Segment *rows,
                             const char *heading) {
    g_autofree char *before = NULL;
    int changes = 0, restarts = 0, named = 0;
    for (int i = 0; i < csv_rows(csv); i++) {
        g_autoptr(json_t) cells = csv_other_cells_new(csv, i);
        const char *cell = json_get_text(cells, heading);
        if (!cell)
            return false;
        g_autofree char *stem = recording_stem_new(cell);
        named += !g_str_equal(stem, cell) ||
                 (!g_ascii_isdigit(*cell) && segment_file_recording(file, cell));
        bool changed = before && !g_str_equal(before, cell);
        changes += changed;
        restarts +=
            changed && rows[i].start < rows[i - 1].end && rows[i].start <= rows[i - 1].start;
        g_free(before);
        before = g_strdup(cell);
    }
    return changes > 0 && (named == csv_rows(csv) || 2 * restarts > changes);
}

static bool check_one_recording(const SegmentFile *file, const CsvFile *csv, const Segment *rows,
                                GError **error) {
    enum { MOST_TRIED = 32 };
    for (int i = 0; i < MOST_TRIED && csv_other_heading(csv, i); i++) {
        const char *heading = csv_other_heading(csv, i);
        if (holds_recordings(file, csv, rows, heading))
            return fail(error, ERROR_INPUT,
                        "%s has no column 'recording', yet '%s' seems to tell several apart; give "
                        "--columns 'recording=%s', or remove that column",
                        file->path, heading, heading);
    }
    return true;
}

static bool is_digits(const char *text) {
    return !text[strspn(text, "0123456789")];
}

static bool varies_within_a_recording(const CsvFile *csv, const Segment *rows,
                                      const char *heading) {
    g_autoptr(json_t) seen = json_object();
    for (int i = 0; i < csv_rows(csv); i++) {
        g_autoptr(json_t) cells = csv_other_cells_new(csv, i);
        json_t *own = json_object_get(cells, heading),
               *earlier = json_object_get(seen, rows[i].recording);
        if (own && earlier && !json_equal(own, earlier))
            return true;
        json_object_set(seen, rows[i].recording, own);
    }
    return false;
}

/* Where the file fits another reading too. */
static void mention_doubts(const SegmentFile *file, const CsvFile *csv, const Segment *rows) {
    /* Two hours of seconds are rarer than as many frames or milliseconds. */
    enum { MANY_SECONDS = 7200, MOST_TRIED = 64 };
    bool whole = csv_unit(csv, START) == UNIT_UNSTATED, numbered = true, many = false;
    for (int i = 0; i < csv_rows(csv); i++) {
        whole &= is_digits(csv_text(csv, i, START)) && is_digits(csv_text(csv, i, END));
        numbered &= is_digits(rows[i].step);
        many |= rows[i].end > MANY_SECONDS;
    }
    for (int i = 0; i < MOST_TRIED && csv_other_heading(csv, i); i++) {
        const char *other = csv_other_heading(csv, i);
        Heading heading = heading_words(other);
        many |= heading_spelling(&heading, "fps|frame rate") >= 0;
        if (numbered && !file->options.text.columns && heading_spelling(&heading, CSV_STEP) >= 0)
            segment_file_warn(
                file, "the steps are the numbers under '%s'; for names, give --columns 'step=%s'",
                csv_heading(csv, STEP), other);
        if (heading_spelling(&heading, "annotator|coder|observer|rater|subject|tier") >= 0 &&
            varies_within_a_recording(csv, rows, other))
            segment_file_warn(file,
                              "one recording has rows of more than one '%s'; taking them all, so "
                              "keep only those that you mean",
                              other);
    }
    if (whole && many)
        segment_file_warn(file,
                          "its times are whole numbers without a unit; taking them for seconds, "
                          "unless you give --columns 'start=%s:frames,end=%s:frames' (or :ms)",
                          csv_heading(csv, START), csv_heading(csv, END));
}

/* Data sets differ on whether an end frame belongs to its segment. It does where the next segment
 * tends to start one frame later, and frames then count from 1 unless one is 0. */
static void settle_frames(const SegmentFile *file, Segment *rows, int count) {
    int touching = 0, following = 0;
    double least = INFINITY;
    for (int i = 0; i < count; i++) {
        double rate = segment_file_frame_rate(file, rows[i].recording);
        double gap = i > 0 && rows[i].recording == rows[i - 1].recording
                         ? (rows[i].start - rows[i - 1].end) * rate
                         : NAN;
        touching += round(gap) == 0;
        following += round(gap) == 1;
        least = fmin(least, round(rows[i].start * rate));
    }
    if (following <= touching)
        return;
    segment_file_note(file,
                      "with frames that count from %d, and ends that are part of their segment",
                      least == 1);
    for (int i = 0; i < count; i++) {
        double frame = 1 / segment_file_frame_rate(file, rows[i].recording);
        if (least == 1)
            rows[i].start = fmax(0, rows[i].start - frame);
        else
            rows[i].end += frame;
    }
}

bool segment_table_read(const SegmentFile *file, Segments *segments, GError **error) {
    TextOptions options = file->options.text;
    const Shape *shape = shape_of(file->path, options, false);
    if (!shape && event_table_recognise(file->path, options))
        return event_table_read(file, segments, error);
    if (!shape && is_ours(file->path, options)) {
        segment_file_warn(
            file, "it lacks a column that --columns names, so it is read by its own headings");
        options.columns = NULL;
    }
    shape = shape ? shape : shape_of(file->path, options, true);
    g_autoptr(CsvFile) csv = csv_file_read_as(file->path, shape->columns, options, error);
    if (!csv)
        return false;
    int first = segments->count;
    for (int i = 0; i < csv_rows(csv); i++) {
        Segment row = {.recording = shape->has_recording ? csv_text(csv, i, RECORDING) : file->name,
                       .step = csv_text(csv, i, STEP),
                       .confidence = NAN,
                       .line = csv_line(csv, i)};
        if (!table_row_seconds(file, csv, i, START, row.recording, &row.start, error) ||
            !table_row_seconds(file, csv, i, END, row.recording, &row.end, error) ||
            !csv_number(csv, i, CONFIDENCE, &row.confidence, error))
            return false;
        row.end += shape->lasts ? row.start : 0;
        if (!segment_file_add(file, segments, row, error))
            return false;
    }
    if (csv_rows(csv) == 0)
        return true;
    if (!shape->has_recording && !check_one_recording(file, csv, segments->rows + first, error))
        return false;
    table_tell_roles(file, csv, shape->has_recording);
    mention_doubts(file, csv, segments->rows + first);
    if (!shape->lasts && csv_unit(csv, START) == UNIT_FRAMES && csv_unit(csv, END) == UNIT_FRAMES &&
        time_counts_frames(csv_text(csv, 0, START), UNIT_FRAMES))
        settle_frames(file, segments->rows + first, csv_rows(csv));
    return true;
}
