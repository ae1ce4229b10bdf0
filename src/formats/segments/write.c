/* Writing segments as text, as a file, or as a folder of files. */
#include "formats/segments/format.h"

#include "base/files.h"

#include <string.h>

static const SegmentFormat *output_format(const char *path, const char *name, GError **error) {
    if (name)
        return segment_format_named(name, error);
    const SegmentFormat *format = path ? segment_format_of_output(path) : &csv_format;
    if (!format)
        g_set_error(error, STEPWISE_ERROR, ERROR_USAGE,
                    "%s: its name tells no format; end it in .csv, .json, .vtt or .eaf, or give "
                    "--format " SEGMENT_FORMATS,
                    path);
    return format;
}

bool segments_check_output(const char *path, const char *format, GError **error) {
    return output_format(path, format, error) != NULL;
}

typedef struct {
    const char *name;
    SegmentRun rows;
} Part;

typedef struct {
    const SegmentFormat *format;
    const Segments *segments;
    SegmentFileOptions options;
    NameIndex *known;
    GPtrArray *steps;
    GArray *parts; /* of Part: each recording, also one without any rows */
} Output;

static void output_clear(Output *output) {
    name_index_free(output->known);
    g_clear_pointer(&output->steps, g_ptr_array_unref);
    g_clear_pointer(&output->parts, g_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Output, output_clear)

static bool check_name(const SegmentFormat *format, const char *name, GError **error) {
    bool plain = g_utf8_validate(name, -1, NULL);
    for (const char *at = name; *at; at++)
        plain &= !g_ascii_iscntrl(*at) || *at == '\t';
    g_autofree char *shown = plain ? NULL : g_strescape(name, NULL);
    return plain || format->any_names ||
           fail(error, ERROR_INPUT,
                "the name '%s' has a line break or another character that %s cannot hold; rename "
                "it, or write CSV",
                shown, format->name);
}

static bool output_open(Output *output, const Segments *segments, const char *path,
                        SegmentFileOptions options, GError **error) {
    *output = (Output){output_format(path, options.format, error),
                       segments,
                       options,
                       known_recordings_new(options),
                       g_ptr_array_new(),
                       g_array_new(false, false, sizeof(Part))};
    if (!output->format)
        return false;
    g_autoptr(GHashTable) steps = g_hash_table_new(NULL, NULL),
                          recordings = g_hash_table_new(g_str_hash, g_str_equal);
    for (int i = 0; i < segments->count; i++) {
        char *step = (char *)segments->rows[i].step;
        if (!g_hash_table_add(steps, step))
            continue;
        g_ptr_array_add(output->steps, step);
        if (!check_name(output->format, step, error))
            return false;
    }
    for (SegmentRun run = {0}; segments_next_run(segments, &run);) {
        g_hash_table_add(recordings, (char *)run.rows->recording);
        g_array_append_val(output->parts, ((Part){run.rows->recording, run}));
        if (!check_name(output->format, run.rows->recording, error))
            return false;
    }
    for (guint i = 0; options.recordings && i < options.recordings->len; i++) {
        Part part = {recordings_at(options.recordings, (int)i)->name};
        if (!g_hash_table_contains(recordings, part.name))
            g_array_append_val(output->parts, part);
    }
    return true;
}

static SegmentFile output_file(const Output *output, const char *path, const char *name) {
    return (SegmentFile){path, name, output->options, output->known, output->steps};
}

/* All that goes into a single file. */
static bool only_part(const Output *output, Part *part, GError **error) {
    const SegmentFormat *format = output->format;
    *part = (Part){format->one_recording ? "" : NULL,
                   {output->segments->rows, output->segments->count}};
    if (format->one_recording && output->parts->len > 1)
        return fail(error, ERROR_USAGE,
                    "a file in the format %s holds one recording, but there are %u; write a folder "
                    "of them with -o FOLDER --format %s",
                    format->name, output->parts->len, format->name);
    if (format->one_recording && output->parts->len == 1)
        *part = g_array_index(output->parts, Part, 0);
    return true;
}

char *segments_to_text(const Segments *segments, SegmentFileOptions options, GError **error) {
    g_auto(Output) output = {0};
    Part part;
    if (!output_open(&output, segments, NULL, options, error) || !only_part(&output, &part, error))
        return NULL;
    SegmentFile file = output_file(&output, NULL, NULL);
    GString *out = g_string_new(NULL);
    bool written = output.format->write(&file, part.name, part.rows, out, error);
    return g_string_free(out, !written);
}

static bool write_part(const Output *output, SegmentFile file, Part part, GError **error) {
    g_autoptr(GString) out = g_string_new(NULL);
    return output->format->write(&file, part.name, part.rows, out, error) &&
           file_write(file.path, out->str, out->len, error);
}

static bool write_steps(const Output *output, SegmentFile file, const char *folder,
                        GError **error) {
    return !output->format->write_steps ||
           output->format->write_steps(&file, folder, output->segments, error);
}

static bool write_file(const Output *output, const char *path, GError **error) {
    g_autofree char *name = segment_file_name_new(path, output->format),
                    *folder = g_path_get_dirname(path);
    SegmentFile file = output_file(output, path, name);
    Part part;
    return only_part(output, &part, error) && write_steps(output, file, folder, error) &&
           write_part(output, file, part, error);
}

/* Names come from users' files, so none may lead out of the folder, or to a file that reading
 * skips. */
static bool check_file_name(const char *name, GError **error) {
    return (*name != '/' && *name != '.' && !strstr(name, "/.") && !strstr(name, "//") &&
            !g_str_has_suffix(name, "/")) ||
           fail(error, ERROR_INPUT,
                "the recording '%s' cannot be a file's name inside a folder; rename it, or write "
                "CSV",
                name);
}

static bool write_folder(const Output *output, const char *path, GError **error) {
    const SegmentFormat *format = output->format;
    const Part *parts = (const Part *)output->parts->data;
    for (guint i = 0; i < output->parts->len; i++)
        if (!check_file_name(parts[i].name, error))
            return false;
    g_autofree char *whole = g_canonicalize_filename(path, NULL),
                    *last = g_path_get_basename(whole);
    g_autofree char *folder = g_build_filename(
        whole, g_strcmp0(last, format->subfolder) == 0 ? NULL : format->subfolder, NULL);
    for (guint i = 0; output->options.source && i < output->parts->len; i++) {
        g_autofree char *inner = g_strconcat(folder, "/", parts[i].name, format->extension, NULL);
        if (segments_reads_file(output->options.source, inner))
            return fail(error, ERROR_USAGE,
                        "%s is an input and would be replaced; name another output", inner);
    }
    if (!write_steps(output, output_file(output, NULL, NULL), folder, error) ||
        !folder_make(folder, error))
        return false;
    for (guint i = 0; i < output->parts->len; i++) {
        g_autofree char *inner = g_strconcat(folder, "/", parts[i].name, format->extension, NULL);
        if (!write_part(output, output_file(output, inner, parts[i].name), parts[i], error))
            return false;
    }
    return true;
}

bool segments_write(const Segments *segments, const char *path, SegmentFileOptions options,
                    GError **error) {
    g_auto(Output) output = {0};
    if (!output_open(&output, segments, path, options, error))
        return false;
    bool is_file = g_file_test(path, G_FILE_TEST_EXISTS)
                       ? !g_file_test(path, G_FILE_TEST_IS_DIR)
                       : path_has_extension(path, output.format->extension);
    return is_file || !output.format->one_recording ? write_file(&output, path, error)
                                                    : write_folder(&output, path, error);
}
