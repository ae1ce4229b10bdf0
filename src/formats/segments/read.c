/* Reading segments from a file, or from a folder of files. */
#include "formats/segments/format.h"

#include "base/files.h"

#include <string.h>

enum { DEEPEST_FOLDER = 16 };

static bool read_one(SegmentFile file, const SegmentFormat *format, const char *folder,
                     Segments *segments, GError **error) {
    g_autofree char *last = segment_file_name_new(file.path, format),
                    *above = g_utf8_make_valid(folder, -1);
    g_autofree char *name = g_build_filename(above, last, NULL);
    file.name = name;
    return format->read(&file, segments, error);
}

typedef struct {
    SegmentFile file;
    const char *root;
    const SegmentFormat *wanted, *found; /* the first may be NULL */
    Segments *segments;
} Walk;

static bool is_companion(const char *name) {
    return g_regex_match_simple("^(mapping\\.txt|tasks_\\w+\\.txt|readme.*|licen[cs]e.*)$", name,
                                G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static bool visit_file(Walk *walk, const char *path, const char *below, GError **error) {
    walk->file.path = path;
    const SegmentFormat *format =
        walk->wanted ? walk->wanted : segment_format_of_input(&walk->file);
    g_autofree char *name = g_path_get_basename(path);
    bool bare = format && format->subfolder && !strchr(name, '.');
    if (is_companion(name))
        return true;
    bool taken = false;
    struct OtherTables *others = walk->file.options.others;
    if (others && (!other_tables_visit(others, path, format, &taken, error) || taken))
        return taken;
    if (!format || !(bare || segment_format_extension(format, path))) {
        if (!walk->wanted && g_regex_match_simple("\\.(txt|tsv|xlsx?|ods|boris|textgrid)$", name,
                                                  G_REGEX_CASELESS | G_REGEX_RAW, 0))
            segment_file_warn(&walk->file,
                              "passing over it, since it is in no format of labels that stepwise "
                              "knows; `stepwise convert` on it says more");
        return true;
    }
    /* A video without any step has an empty file, which fits every format without a header. */
    g_autofree char *empty = file_read(path, 0, NULL, NULL);
    if (empty && path_has_extension(path, ".csv"))
        return true;
    if (walk->found && walk->found != format)
        return fail(
            error, ERROR_INPUT,
            "%s is %s, but other files in %s are %s; keep one format in a folder, or name one file",
            path, format->name, walk->root, walk->found->name);
    walk->found = format;
    int before = walk->segments->count;
    if (!read_one(walk->file, format, below, walk->segments, error))
        return false;
    if (walk->segments->count == before)
        segment_file_warn(&walk->file, "it gives no segment");
    return true;
}

static int compare_names(const void *left, const void *right) {
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static bool visit_folder(Walk *walk, const char *below, int depth, GError **error) {
    g_autofree char *folder = g_build_filename(walk->root, below, NULL);
    if (depth > DEEPEST_FOLDER)
        return fail(error, ERROR_LIMIT,
                    "%s lies over %d folders deep; remove the link that leads back", folder,
                    DEEPEST_FOLDER);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, error);
    if (!entries)
        return false;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (const char *name = g_dir_read_name(entries); name; name = g_dir_read_name(entries))
        if (*name != '.')
            g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_sort(names, compare_names);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        g_autofree char *inner = g_build_filename(below, names->pdata[i], NULL);
        if (g_file_test(path, G_FILE_TEST_IS_DIR) ? !visit_folder(walk, inner, depth + 1, error)
                                                  : !visit_file(walk, path, below, error))
            return false;
    }
    return true;
}

static bool read_folder(SegmentFile file, const SegmentFormat *format, Segments *segments,
                        GError **error) {
    g_autofree char *inner = g_build_filename(file.path, mstcn_format.subfolder, NULL);
    bool layout = (!format || format == &mstcn_format) && g_file_test(inner, G_FILE_TEST_IS_DIR);
    Walk walk = {file, layout ? inner : file.path, layout ? &mstcn_format : format,
                 .segments = segments};
    return visit_folder(&walk, "", 0, error) &&
           (walk.found || other_tables_any(file.options.others) ||
            fail(error, ERROR_INPUT,
                 "%s holds no labels; it takes .vtt, .eaf, .csv or .json files, or groundTruth/",
                 file.path));
}

/* A folder often serves a whole data set, so its other recordings are passed over. */
bool segment_file_match(const SegmentFile *file, bool folder, Segments *segments, GError **error) {
    g_autoptr(Segments) unknown = segments_new();
    if (!segments_adopt_names(segments, file->known, unknown, error))
        return false;
    if (unknown->count == 0)
        return true;
    const Segment *row = unknown->rows;
    g_autofree char *suggestion = name_index_suggestion_new(file->known, row->recording);
    if ((folder || file->options.subset) && segments->count > 0) {
        if (file->options.job)
            job_note(file->options.job,
                     "%s also labels recordings that are not among these, such as '%s'%s; they are "
                     "passed over.",
                     file->path, row->recording, suggestion);
        return true;
    }
    g_autofree char *line = row->line && !folder ? g_strdup_printf(":%d", row->line) : g_strdup("");
    return fail(error, ERROR_INPUT,
                "%s%s: '%s' is not among the recordings%s; correct the name, or add the recording",
                file->path, line, row->recording, suggestion);
}

static void warn_of_similar_steps(const Segments *segments, const char *path, Job *job) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) folded = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int i = 0; i < segments->count; i++) {
        char *step = (char *)segments->rows[i].step;
        if (!g_hash_table_add(seen, step))
            continue;
        g_autofree char *lower = g_utf8_casefold(step, -1);
        char *key = g_strstrip(g_utf8_normalize(lower, -1, G_NORMALIZE_ALL));
        const char *other = g_hash_table_lookup(folded, key);
        g_hash_table_insert(folded, key, step);
        if (other) {
            job_warn(job,
                     "%s has both '%s' and '%s', which count as two steps; spell them alike if "
                     "they are one",
                     path, other, step);
            return;
        }
    }
}

bool segments_reads_file(const char *path, const char *file) {
    g_autofree char *place =
        g_file_test(file, G_FILE_TEST_IS_REGULAR) ? realpath(file, NULL) : NULL;
    if (!place || paths_same_file(path, place))
        return place != NULL;
    for (char *slash = NULL; (slash = strrchr(place, '/'));) {
        *slash = '\0';
        if (paths_same_file(path, place))
            return segment_format_of_input(&(SegmentFile){.path = file}) != NULL;
    }
    return false;
}

Segments *segments_read(const char *path, SegmentFileOptions options, GError **error) {
    const SegmentFormat *format =
        options.format ? segment_format_named(options.format, error) : NULL;
    if (options.format && !format)
        return NULL;
    g_autoptr(NameIndex) known = known_recordings_new(options);
    g_autoptr(GHashTable) told = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    SegmentFile file = {.path = path, .options = options, .known = known, .told = told};
    bool folder = g_file_test(path, G_FILE_TEST_IS_DIR);
    if (!folder && !format)
        format = segment_format_of_input(&file);
    g_autoptr(Segments) segments = segments_new();
    if (folder ? !read_folder(file, format, segments, error)
               : !read_one(file, format ? format : &csv_format, "", segments, error))
        return NULL;
    if (segments->count == 0 && options.job && !options.may_be_empty) {
        g_set_error(error, STEPWISE_ERROR, ERROR_INPUT,
                    "%s gives no segment: it has no row, cue or annotation with a name; check that "
                    "it was saved after labelling",
                    path);
        return NULL;
    }
    if (!known)
        segments_drop_extensions(segments, WHERE_BOTH_OCCUR);
    else if (!segment_file_match(&file, folder, segments, error))
        return NULL;
    if (options.job)
        warn_of_similar_steps(segments, path, options.job);
    return g_steal_pointer(&segments);
}
