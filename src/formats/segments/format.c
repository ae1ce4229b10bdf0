#include "formats/segments/format.h"

#include "base/files.h"
#include "base/limits.h"

#include <string.h>

/* Of those that share an extension, the first is written by default, and the first that
 * recognises a file reads it. */
static const SegmentFormat *const formats[] = {
    &csv_format,          &json_format,      &vtt_format,       &elan_format,
    &label_studio_format, &crosstask_format, &egoprocel_format, &mstcn_format,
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

const char *segment_format_extension(const SegmentFormat *format, const char *path) {
    for (size_t i = 0; i < G_N_ELEMENTS(format->other_extensions); i++)
        if (format->other_extensions[i] && path_has_extension(path, format->other_extensions[i]))
            return format->other_extensions[i];
    return path_has_extension(path, format->extension) ? format->extension : NULL;
}

const SegmentFormat *segment_format_of_input(const SegmentFile *file) {
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        const SegmentFormat *format = formats[i];
        bool may_be = format->subfolder || segment_format_extension(format, file->path);
        if (may_be && (!format->recognise || format->recognise(file)))
            return format;
    }
    return segment_format_of_output(file->path);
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
    const char *extension = segment_format_extension(format, name);
    if (extension)
        name[strlen(name) - strlen(extension)] = '\0';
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

double segment_file_frame_rate(const SegmentFile *file, const char *name) {
    enum { ANY_RATE = 1000 };
    const Recording *recording = segment_file_recording(file, name);
    double rate = segment_file_rate(file, recording);
    return rate <= 0 && file->known && !recording ? ANY_RATE : rate;
}

void segment_file_note(const SegmentFile *file, const char *format, ...) {
    va_list values;
    va_start(values, format);
    char *text = g_strdup_vprintf(format, values);
    va_end(values);
    if (g_hash_table_add(file->told, text) && file->options.job)
        job_note(file->options.job, "Reading %s %s.", file->path, text);
}

void segment_file_warn(const SegmentFile *file, const char *format, ...) {
    enum { MOST_ALIKE = 5 };
    va_list values;
    va_start(values, format);
    g_autofree char *text = g_strdup_vprintf(format, values);
    va_end(values);
    int alike = GPOINTER_TO_INT(g_hash_table_lookup(file->told, format)) + 1;
    g_hash_table_insert(file->told, g_strdup(format), GINT_TO_POINTER(alike));
    if (file->options.job && alike <= MOST_ALIKE)
        job_warn(file->options.job, "%s: %s%s", file->path, text,
                 alike == MOST_ALIKE ? " (more like this are not told)" : "");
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
