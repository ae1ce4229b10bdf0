/* EgoProceL's annotations: a CSV for each video, without a header, of start,end,"NUMBER name". */
#include "formats/segments/format.h"

#include "base/files.h"
#include "formats/csv.h"
#include "formats/numbers.h"

#include <string.h>

/* The files of its EPIC-Tents part have this after the video's name. */
#define NAME_ENDING ".egoprocel.ann"

enum { START, END, STEP };
static const CsvColumn columns[] = {{"start"}, {"end"}, {"step"}, {0}};

static bool recognise(const SegmentFile *file) {
    g_autoptr(GPtrArray) cells = csv_first_bare_row_new(file->path, file->options.text.encoding);
    double time = 0;
    /* Audacity writes the same as .txt, to six decimals; other text there may count frames. */
    if (cells->len == 3 && !path_has_extension(file->path, ".csv") &&
        !strpbrk(cells->pdata[END], ".,:"))
        return false;
    return cells->len == 3 &&
           (seconds_parse(cells->pdata[START], &time) || seconds_parse(cells->pdata[END], &time));
}

/* "3 stir" and "3. stir" are stir. */
static const char *without_number(const char *step) {
    const char *rest = step + strspn(step, "0123456789");
    if (rest == step)
        return step;
    rest += *rest == '.';
    bool spaced = g_unichar_isspace(g_utf8_get_char(rest));
    return spaced && *g_utf8_next_char(rest) ? g_utf8_next_char(rest) : step;
}

static bool read_file(const SegmentFile *file, Segments *segments, GError **error) {
    g_autoptr(CsvFile) csv =
        csv_file_read_bare(file->path, columns, file->options.text.encoding, error);
    if (!csv)
        return false;
    size_t ending = g_str_has_suffix(file->name, NAME_ENDING) ? strlen(NAME_ENDING) : 0;
    g_autofree char *name = g_strndup(file->name, strlen(file->name) - ending);
    for (int i = 0; i < csv_rows(csv); i++) {
        Segment row = {.recording = name,
                       .step = without_number(csv_text(csv, i, STEP)),
                       .confidence = NAN,
                       .line = csv_line(csv, i)};
        if (!csv_seconds(csv, i, START, &row.start, error) ||
            !csv_seconds(csv, i, END, &row.end, error) ||
            !segment_file_add(file, segments, row, error))
            return false;
    }
    return true;
}

static bool write_file(const SegmentFile *file, const char *recording G_GNUC_UNUSED,
                       SegmentRun rows, GString *out, GError **error G_GNUC_UNUSED) {
    for (int i = 0; i < rows.count; i++) {
        const Segment *row = &rows.rows[i];
        guint index = 0;
        g_ptr_array_find((GPtrArray *)file->steps, row->step, &index);
        g_autofree char *step = g_strdup_printf("%u %s", index + 1, row->step);
        append_decimal(out, row->start);
        append_decimal(g_string_append_c(out, ','), row->end);
        csv_append_text(g_string_append_c(out, ','), step);
        g_string_append_c(out, '\n');
    }
    return true;
}

const SegmentFormat egoprocel_format = {
    .name = "egoprocel",
    .extension = ".csv",
    .other_extensions = {".tsv", ".txt"},
    .one_recording = true,
    .recognise = recognise,
    .read = read_file,
    .write = write_file,
};
