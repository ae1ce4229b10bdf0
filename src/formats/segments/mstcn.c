/* MS-TCN's layout: groundTruth/NAME.txt with a label on each frame's line, and beside that folder
 * mapping.txt with a number and a label on each line. */
#include "formats/segments/format.h"

#include "base/files.h"
#include "base/limits.h"
#include "formats/segments/frame_lines.h"

#include <string.h>

#define FOLDER "groundTruth"
#define MAPPING "mapping.txt"
#define DIGITS "0123456789"
/* A file may be short of its recording by this share. Further off, it counts other frames. */
static const double MOST_SHORTFALL = 0.25;

static bool recognise(const SegmentFile *file) {
    const char *path = file->path;
    g_autofree char *whole = g_canonicalize_filename(path, NULL), *name = g_path_get_basename(path);
    g_autofree char *mapping = file_nearby_new(path, MAPPING);
    bool bare = !strchr(name, '.'), text = segment_format_extension(&mstcn_format, name) != NULL;
    if (g_str_equal(name, MAPPING) || !(bare || text) || csv_format.recognise(file))
        return false;
    if (!path_has_extension(name, ".csv") && (strstr(whole, "/" FOLDER "/") || (text && mapping)))
        return true;
    g_autofree char *start = file_peek_text(path, file->options.text.encoding);
    return frame_lines_recognise(start);
}

typedef struct {
    char *text;
    GHashTable *names;   /* by their numbers */
    GHashTable *numbers; /* by their names */
    guint64 next;        /* past the greatest number */
} Mapping;

static void mapping_clear(Mapping *mapping) {
    g_free(mapping->text);
    g_clear_pointer(&mapping->names, g_hash_table_unref);
    g_clear_pointer(&mapping->numbers, g_hash_table_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Mapping, mapping_clear)

/* Without a path, it is empty. */
static bool mapping_read(Mapping *mapping, const char *path, const char *encoding, GError **error) {
    mapping->names = g_hash_table_new(g_str_hash, g_str_equal);
    mapping->numbers = g_hash_table_new(g_str_hash, g_str_equal);
    char *rest = mapping->text = path ? file_read_text_as(path, encoding, error) : g_strdup("");
    if (!rest)
        return false;
    int number = 1;
    for (char *line = next_line(&rest); line; line = next_line(&rest), number++) {
        g_strstrip(line);
        char *gap = line + strspn(line, DIGITS);
        if (!*line)
            continue;
        if (gap == line || !g_ascii_isspace(*gap))
            return fail(error, ERROR_INPUT,
                        "%s:%d: this is not a number and a label; write it like 0 background", path,
                        number);
        *gap = '\0';
        char *name = g_strchug(gap + 1);
        g_hash_table_insert(mapping->names, line, name);
        g_hash_table_insert(mapping->numbers, name, line);
        mapping->next = MAX(mapping->next, g_ascii_strtoull(line, NULL, 10) + 1);
    }
    return true;
}

static bool need_rate(const char *path, GError **error) {
    return fail(error, ERROR_USAGE,
                "%s counts frames; say how many make a second with --rate (15 for Breakfast, 30 "
                "for 50 Salads), if need be through `stepwise convert`",
                path);
}

static bool check_length(const SegmentFile *file, const Recording *recording, int frames,
                         double rate, GError **error) {
    double wanted = recording ? (recording->end - recording->start) * rate : 0;
    return !isfinite(wanted) || frames + 1 >= (1 - MOST_SHORTFALL) * wanted ||
           fail(error, ERROR_INPUT,
                "%s has %d labels, but '%s' has %.0f frames at %g a second; give the labels' own "
                "rate to `stepwise convert --rate`, and use its output",
                file->path, frames, file->name, wanted, rate);
}

static GArray *read_runs(const SegmentFile *file, const Mapping *mapping, char *text,
                         GError **error) {
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    GHashTableIter each;
    void *number = NULL, *name = NULL;
    for (g_hash_table_iter_init(&each, mapping->names);
         g_hash_table_iter_next(&each, &number, &name);) {
        g_hash_table_add(known, number);
        g_hash_table_add(known, name);
    }
    const char *title = NULL;
    GArray *runs = frame_runs_new(text, file->path, known, &title, error);
    if (runs && title)
        segment_file_warn(file, "taking the first line, '%s', for a title and no frame's label",
                          title);
    return runs;
}

static bool read_file(const SegmentFile *file, Segments *segments, GError **error) {
    const Recording *recording = segment_file_recording(file, file->name);
    double rate = segment_file_frame_rate(file, file->name),
           origin = recording ? recording->start : 0;
    if (rate <= 0)
        return need_rate(file->path, error);
    const char *encoding = file->options.text.encoding;
    g_autofree char *mapping_path = file_nearby_new(file->path, MAPPING);
    g_auto(Mapping) mapping = {0};
    g_autofree char *text = mapping_read(&mapping, mapping_path, encoding, error)
                                ? file_read_text_as(file->path, encoding, error)
                                : NULL;
    g_autoptr(GArray) runs = text ? read_runs(file, &mapping, text, error) : NULL;
    if (!runs)
        return false;
    FrameRun run = {0};
    for (guint i = 0; i < runs->len; i++) {
        run = g_array_index(runs, FrameRun, i);
        const char *mapped = g_hash_table_contains(mapping.numbers, run.label)
                                 ? NULL
                                 : g_hash_table_lookup(mapping.names, run.label);
        Segment row = {file->name,
                       origin + run.first / rate,
                       origin + run.end / rate,
                       mapped ? mapped : run.label,
                       NAN,
                       run.line};
        if (!segment_file_add(file, segments, row, error))
            return false;
    }
    return check_length(file, recording, run.end, rate, error);
}

/* A frame takes the step at its middle, and where rows overlap the earlier start wins. */
static bool write_file(const SegmentFile *file, const char *name, SegmentRun rows, GString *out,
                       GError **error) {
    const Recording *recording = segment_file_recording(file, name);
    double rate = segment_file_rate(file, recording), origin = recording ? recording->start : 0,
           end = origin;
    if (rate <= 0)
        return need_rate("the MS-TCN format", error);
    size_t longest = strlen(BACKGROUND);
    for (int i = 0; i < rows.count; i++) {
        end = fmax(end, rows.rows[i].end);
        longest = MAX(longest, strlen(rows.rows[i].step));
    }
    double frames =
        round(((recording && isfinite(recording->end) ? recording->end : end) - origin) * rate);
    if (frames > LIMIT_ROWS || frames * (double)longest > LIMIT_TEXT)
        return fail(error, ERROR_LIMIT,
                    "'%s' would take %.0f lines, which is over the limit of %d lines or %d bytes; "
                    "lower --rate",
                    name, frames, LIMIT_ROWS, LIMIT_TEXT);
    for (int frame = 0, i = 0; frame < (int)frames; frame++) {
        double middle = origin + (frame + 0.5) / rate;
        while (i < rows.count && rows.rows[i].end <= middle)
            i++;
        bool inside = i < rows.count && rows.rows[i].start <= middle;
        g_string_append_c(g_string_append(out, inside ? rows.rows[i].step : BACKGROUND), '\n');
    }
    return true;
}

/* Labels that are there already keep their numbers, since other files in the folder use them. */
static bool write_mapping(const SegmentFile *file, const char *folder,
                          const Segments *segments G_GNUC_UNUSED, GError **error) {
    if (file->options.rate <= 0 && !file->known)
        return need_rate("the MS-TCN format", error);
    g_autofree char *last = g_path_get_basename(folder), *above = g_path_get_dirname(folder);
    g_autofree char *path =
        g_build_filename(g_str_equal(last, FOLDER) ? above : folder, MAPPING, NULL);
    bool exists = g_file_test(path, G_FILE_TEST_EXISTS);
    g_auto(Mapping) mapping = {0};
    if (!mapping_read(&mapping, exists ? path : NULL, NULL, error))
        return false;
    g_autofree char *old = exists ? file_read_text(path, NULL) : NULL;
    g_autoptr(GString) out = g_string_new(old ? g_strchomp(old) : NULL);
    g_string_append(out, out->len ? "\n" : "");
    const char *spaced = NULL;
    for (guint i = 0; i <= file->steps->len; i++) {
        const char *step = i == 0 ? BACKGROUND : file->steps->pdata[i - 1];
        spaced = strchr(step, ' ') ? step : spaced;
        if (g_hash_table_add(mapping.numbers, (char *)step))
            g_string_append_printf(out, "%" G_GUINT64_FORMAT " %s\n", mapping.next++, step);
    }
    if (spaced && file->options.job)
        job_warn(file->options.job,
                 "MS-TCN's own code cuts a name such as '%s' at its first space; rename the steps "
                 "if it is to read them",
                 spaced);
    return file_write_text(path, out->str, error);
}

const SegmentFormat mstcn_format = {
    .name = "mstcn",
    .extension = ".txt",
    .other_extensions = {".coarse", ".labels", ".csv"},
    .one_recording = true,
    .subfolder = FOLDER,
    .recognise = recognise,
    .read = read_file,
    .write = write_file,
    .write_steps = write_mapping,
};
