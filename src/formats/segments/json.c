/* What `segment --json` prints: {"segments": [{"recording", "start", "end", "step",
 * "confidence"}]}. */
#include "formats/segments/format.h"

#include "base/files.h"
#include "formats/numbers.h"

static const json_t *rows_of(const json_t *root) {
    return json_is_array(root) ? root : json_object_get(root, "segments");
}

static bool recognise(const char *path) {
    g_autoptr(json_t) root = file_read_json(path, NULL);
    return json_is_object(root) ? rows_of(root) != NULL
                                : json_object_get(json_array_get(root, 0), "step") != NULL;
}

/* Text, or a whole number, as tools that guess types write a name such as 7. */
static char *name_new(const json_t *value) {
    return json_is_integer(value)
               ? g_strdup_printf("%" JSON_INTEGER_FORMAT, json_integer_value(value))
               : g_strdup(json_string_value(value));
}

static bool read_time(const json_t *value, double *seconds) {
    *seconds = json_number_value(value);
    return json_is_number(value) ||
           (json_is_string(value) && seconds_parse(json_string_value(value), seconds));
}

static bool read_confidence(const json_t *value, double *confidence) {
    *confidence = json_is_number(value) ? json_number_value(value) : NAN;
    const char *text = json_string_value(value);
    return !value || json_is_null(value) || json_is_number(value) ||
           (text && (!*text || number_parse(text, confidence)));
}

static bool read_file(const SegmentFile *file, Segments *segments, GError **error) {
    g_autoptr(json_t) root = file_read_json(file->path, error);
    if (!root)
        return false;
    const json_t *rows = rows_of(root);
    if (!json_is_array(rows))
        return fail(error, ERROR_INPUT,
                    "%s has no list of \"segments\"; give the output of `stepwise segment`, or "
                    "Label Studio's JSON export",
                    file->path);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *object = json_array_get(rows, i);
        g_autofree char *recording = name_new(json_object_get(object, "recording"));
        g_autofree char *step = name_new(json_object_get(object, "step"));
        Segment row = {.recording = recording, .step = step};
        const char *bad = !recording                                                 ? "recording"
                          : !step                                                    ? "step"
                          : !read_time(json_object_get(object, "start"), &row.start) ? "start"
                          : !read_time(json_object_get(object, "end"), &row.end)     ? "end"
                          : !read_confidence(json_object_get(object, "confidence"), &row.confidence)
                              ? "confidence"
                              : NULL;
        if (bad)
            return fail(
                error, ERROR_INPUT,
                "%s: segment number %zu has no usable \"%s\"; write it like {\"recording\": "
                "\"take-1\", \"start\": 0, \"end\": 2.5, \"step\": \"stir\"}",
                file->path, i + 1, bad);
        if (!segment_file_add(file, segments, row, error))
            return false;
    }
    return true;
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
