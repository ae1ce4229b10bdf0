/* What `segment --json` prints: {"segments": [{"recording", "start", "end", "step",
 * "confidence"}]}. */
#include "formats/segments/json_rows.h"

#include "base/files.h"
#include "formats/segments/label_studio.h"

static bool recognise(const SegmentFile *file) {
    return path_has_extension(file->path, ".jsonl") || !label_studio_recognise(file);
}

/* JSON Lines, as a list. */
static json_t *lines_new(const char *path, const char *encoding, GError **error) {
    g_autofree char *text = file_read_text_as(path, encoding, error);
    g_autoptr(json_t) list = text ? json_array() : NULL;
    char *rest = text;
    json_error_t fault;
    for (int number = 1; rest && *rest; number++) {
        char *line = g_strstrip(next_line(&rest));
        if (*line &&
            json_array_append_new(list, json_loads(line, JSON_REJECT_DUPLICATES, &fault)) != 0) {
            g_set_error(error, STEPWISE_ERROR, ERROR_INPUT,
                        "%s:%d: not valid JSON (%s); mend that line", path, number, fault.text);
            return NULL;
        }
    }
    return g_steal_pointer(&list);
}

static bool read_file(const SegmentFile *file, Segments *segments, GError **error) {
    const char *encoding = file->options.text.encoding;
    g_autoptr(json_t) root = path_has_extension(file->path, ".jsonl")
                                 ? lines_new(file->path, encoding, error)
                                 : file_read_json_as(file->path, encoding, error);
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
    .other_extensions = {".jsonl"},
    .any_names = true,
    .recognise = recognise,
    .read = read_file,
    .write = write_file,
};
