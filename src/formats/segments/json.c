/* What `segment --json` prints: {"segments": [{"recording", "start", "end", "step",
 * "confidence"}]}. */
#include "formats/segments/json_rows.h"

#include "base/files.h"
#include "formats/segments/label_studio.h"

static bool recognise(const SegmentFile *file) {
    return !label_studio_recognise(file);
}

static bool read_file(const SegmentFile *file, Segments *segments, GError **error) {
    g_autoptr(json_t) root = file_read_json_as(file->path, file->options.text.encoding, error);
    return root && json_rows_read(file, root, segments, error);
}

static bool write_file(const SegmentFile *file G_GNUC_UNUSED, const char *recording G_GNUC_UNUSED,
                       SegmentRun rows, GString *out, GError **error) {
    Segments view = {.rows = (Segment *)rows.rows, .count = rows.count};
    g_autoptr(json_t) root = json_pack("{so}", "segments", segments_to_json(&view));
    return append_json(out, root, error);
}

const SegmentFormat json_format = {
    .name = "json",
    .extension = ".json",
    .any_names = true,
    .recognise = recognise,
    .read = read_file,
    .write = write_file,
};
