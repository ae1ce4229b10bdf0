/* Our own table: recording,start,end,step,confidence. */
#include "formats/segments/format.h"

#include "formats/csv.h"

enum { RECORDING, START, END, STEP, CONFIDENCE };
static const CsvColumn columns[] = {
    {"recording|video|video id|video name|file|filename|file name"},
    {"start|start time|starttime|begin|begin time|from|onset"},
    {"end|end time|endtime|stop|stop time|to|offset"},
    {"step|step name|label|action|class|annotation"},
    {"confidence", .optional = true},
    {0},
};

bool segment_table_recognise(const char *path, TextOptions options) {
    return csv_file_has_columns_as(path, columns, options);
}

static bool recognise(const char *path) {
    return csv_file_has_columns(path, columns);
}

static bool read_file(const SegmentFile *file, Segments *segments, GError **error) {
    g_autoptr(CsvFile) csv = csv_file_read_as(file->path, columns, file->options.text, error);
    if (!csv)
        return false;
    for (int i = 0; i < csv_rows(csv); i++) {
        Segment row = {.recording = csv_text(csv, i, RECORDING),
                       .step = csv_text(csv, i, STEP),
                       .confidence = NAN,
                       .line = csv_line(csv, i)};
        if (!csv_seconds(csv, i, START, &row.start, error) ||
            !csv_seconds(csv, i, END, &row.end, error) ||
            !csv_number(csv, i, CONFIDENCE, &row.confidence, error) ||
            !segment_file_add(file, segments, row, error))
            return false;
    }
    return true;
}

static bool write_file(const SegmentFile *file G_GNUC_UNUSED, const char *recording G_GNUC_UNUSED,
                       SegmentRun rows, GString *out, GError **error G_GNUC_UNUSED) {
    g_string_append(out, "recording,start,end,step,confidence\n");
    for (int i = 0; i < rows.count; i++) {
        const Segment *row = &rows.rows[i];
        csv_append_text(out, row->recording);
        append_decimal(g_string_append_c(out, ','), row->start);
        append_decimal(g_string_append_c(out, ','), row->end);
        csv_append_text(g_string_append_c(out, ','), row->step);
        g_string_append_c(out, ',');
        if (!isnan(row->confidence))
            append_decimal(out, row->confidence);
        g_string_append_c(out, '\n');
    }
    return true;
}

const SegmentFormat csv_format = {
    .name = "csv",
    .extension = ".csv",
    .any_names = true,
    .recognise = recognise,
    .read = read_file,
    .write = write_file,
};
