/* Our own table: recording,start,end,step,confidence. */
#include "formats/segments/table.h"

static bool recognise(const SegmentFile *file) {
    return segment_table_recognise(file->path, file->options.text);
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
    .other_extensions = {".tsv", ".txt"},
    .any_names = true,
    .recognise = recognise,
    .read = segment_table_read,
    .write = write_file,
};
