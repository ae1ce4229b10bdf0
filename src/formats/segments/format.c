#include "formats/segments/format.h"

#include "base/files.h"
#include "base/limits.h"

#include <string.h>

/* Of those that share an extension, the first is written by default, and the first that
 * recognises a file reads it. */
static const SegmentFormat *const formats[] = {
    &csv_format,          &json_format,  &vtt_format,       &elan_format,
    &label_studio_format, &mstcn_format, &crosstask_format, &egoprocel_format,
};

const SegmentFormat *segment_format_named(const char *name, GError **error) {
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (g_str_equal(formats[i]->name, name))
            return formats[i];
    g_set_error(error, STEPWISE_ERROR, ERROR_USAGE,
                "'%s' is no format of segments; choose from " SEGMENT_FORMATS, name);
    return NULL;
}

const SegmentFormat *segment_format_of_output(const char *path) {
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        const char *subfolder = formats[i]->subfolder;
        g_autofree char *last = g_path_get_basename(path);
        if (subfolder ? g_str_equal(last, subfolder)
                      : path_has_extension(path, formats[i]->extension))
            return formats[i];
    }
    return NULL;
}

const SegmentFormat *segment_format_of_input(const char *path) {
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        const SegmentFormat *format = formats[i];
        bool may_be = format->subfolder || path_has_extension(path, format->extension);
        if (may_be && (!format->recognise || format->recognise(path)))
            return format;
    }
    return segment_format_of_output(path);
}

NameIndex *known_recordings_new(SegmentFileOptions options) {
    if (!options.recordings)
        return NULL;
    NameIndex *known = name_index_new();
    for (guint i = 0; i < options.recordings->len; i++)
        name_index_add(known, recordings_at(options.recordings, (int)i)->name);
    return known;
}

const Recording *segment_file_recording(const SegmentFile *file, const char *name) {
    int position = file->known ? name_index_find(file->known, name) : -1;
    return position < 0 ? NULL : recordings_at(file->options.recordings, position);
}

char *segment_file_name_new(const char *path, const SegmentFormat *format) {
    g_autofree char *name = g_path_get_basename(path);
    if (path_has_extension(name, format->extension))
        name[strlen(name) - strlen(format->extension)] = '\0';
    return g_utf8_make_valid(name, -1);
}

static bool check_row(Segment row, GError **error) {
    if (!*row.recording || !*row.step)
        return fail(error, ERROR_INPUT,
                    "a segment at %g s has no %s; fill it in, or remove the segment", row.start,
                    *row.step ? "recording" : "step");
    if (!(row.start >= 0 && row.end >= 0 && MAX(row.start, row.end) <= LIMIT_SECONDS))
        return fail(error, ERROR_INPUT,
                    "'%s' goes from %g to %g s, which is no time in a recording; correct it",
                    row.step, row.start, row.end);
    if (row.end < row.start)
        return fail(error, ERROR_INPUT,
                    "'%s' ends at %g s, before it starts at %g s; correct it, and give the end "
                    "as a time, not a duration",
                    row.step, row.end, row.start);
    if (row.confidence < 0 || row.confidence > 1)
        return fail(error, ERROR_INPUT,
                    "the confidence %g is not between 0 and 1; correct it, or leave it out",
                    row.confidence);
    return true;
}

bool segment_file_add(const SegmentFile *file, Segments *segments, Segment row, GError **error) {
    g_autofree char *step = g_strstrip(g_strdup(row.step));
    row.step = g_ascii_strcasecmp(step, BACKGROUND) == 0 ? BACKGROUND : step;
    if (check_row(row, error) && segments_add(segments, row, error))
        return true;
    if (row.line)
        g_prefix_error(error, "%s:%d: ", file->path, row.line);
    else
        g_prefix_error(error, "%s: in '%s', ", file->path, row.recording);
    return false;
}

double segment_file_rate(const SegmentFile *file, const Recording *recording) {
    if (file->options.rate > 0 || !recording)
        return file->options.rate;
    return recording->kind != RECORDING_TABLE && recording->frame_rate > 0 ? recording->frame_rate
                                                                           : recording->rate;
}

char *file_nearby_new(const char *path, const char *name) {
    g_autofree char *folder = g_path_get_dirname(path);
    const char *const places[] = {".", ".."};
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autofree char *nearby = g_build_filename(folder, places[i], name, NULL);
        if (g_file_test(nearby, G_FILE_TEST_IS_REGULAR))
            return g_canonicalize_filename(nearby, NULL);
    }
    return NULL;
}
