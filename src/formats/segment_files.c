#include "formats/segment_files.h"

#include "base/files.h"
#include "formats/csv.h"

enum { RECORDING, START, END, STEP, CONFIDENCE };
static const CsvColumn columns[] = {
    {"recording"}, {"start"}, {"end"}, {"step"}, {"confidence", .optional = true}, {0}};

Segments *segments_read(const char *path, SegmentFileOptions options, GError **error) {
    g_autoptr(CsvFile) csv = csv_file_read(path, columns, error);
    if (!csv)
        return NULL;
    g_autoptr(Segments) segments = segments_new();
    for (int i = 0; i < csv_rows(csv); i++) {
        Segment row = {.recording = csv_text(csv, i, RECORDING),
                       .step = csv_text(csv, i, STEP),
                       .confidence = NAN,
                       .line = csv_line(csv, i)};
        if (options.recordings && recordings_index(options.recordings, row.recording) < 0) {
            g_set_error(error, STEPWISE_ERROR, ERROR_INPUT,
                        "%s:%d: '%s' is not among the recordings", path, row.line, row.recording);
            return NULL;
        }
        if (!csv_seconds(csv, i, START, &row.start, error) ||
            !csv_seconds(csv, i, END, &row.end, error) ||
            !csv_number(csv, i, CONFIDENCE, &row.confidence, error) ||
            !segments_add(segments, row, error))
            return NULL;
    }
    segments_sort(segments);
    return g_steal_pointer(&segments);
}

char *segments_to_text(const Segments *segments, SegmentFileOptions options, GError **error) {
    if (!segments_check_output("", options.format, error))
        return NULL;
    GString *out = g_string_new("recording,start,end,step,confidence\n");
    for (int i = 0; i < segments->count; i++) {
        const Segment *row = &segments->rows[i];
        csv_append_text(out, row->recording);
        g_string_append_printf(out, ",%.3f,%.3f,", row->start, row->end);
        csv_append_text(out, row->step);
        g_string_append_c(out, ',');
        if (!isnan(row->confidence))
            g_string_append_printf(out, "%.3f", row->confidence);
        g_string_append_c(out, '\n');
    }
    return g_string_free(out, false);
}

bool segments_write(const Segments *segments, const char *path, SegmentFileOptions options,
                    GError **error) {
    g_autofree char *text = segments_to_text(segments, options, error);
    return text && file_write_text(path, text, error);
}

bool segments_check_output(const char *path, const char *format, GError **error) {
    return !format || g_str_equal(format, "csv") ||
           fail(error, ERROR_USAGE, "%s: '%s' is no format", path, format);
}
