/* Lists name recordings, and may cut them from longer files. */
#include "features/found.h"

#include "formats/csv.h"
#include "media/chapters.h"

#include <math.h>

enum { NAME, PATH, START, END, TASK };

static const CsvColumn columns[] = {
    {"recording"}, {"file"}, {"start", true}, {"end", true}, {"task", true}, {0},
};

bool list_recognise(const char *path, TextOptions options) {
    return csv_file_has_columns_as(path, columns, (TextOptions){options.encoding});
}

/* A relative path starts at the list, or else where the user stands. */
static char *resolve_new(const char *list, const char *file) {
    g_autofree char *folder = g_path_get_dirname(list);
    g_autofree char *beside = g_build_filename(folder, file, NULL);
    bool as_given = g_path_is_absolute(file) || (!g_file_test(beside, G_FILE_TEST_EXISTS) &&
                                                 g_file_test(file, G_FILE_TEST_EXISTS));
    return g_strdup(as_given ? file : beside);
}

static bool read_row(const char *list, const CsvFile *csv, int row, GArray *found, GError **error) {
    double start = 0, end = INFINITY;
    if (!csv_seconds(csv, row, START, &start, error) || !csv_seconds(csv, row, END, &end, error))
        return false;
    if (end <= start)
        return fail(error, ERROR_INPUT,
                    "%s:%d: the end (%g s) is not after the start (%g s); correct one of them",
                    list, csv_line(csv, row), end, start);
    g_autofree char *path = resolve_new(list, csv_text(csv, row, PATH));
    Recording *recording = recording_new(csv_text(csv, row, NAME), path, found_kind(path));
    recording->start = start;
    recording->end = end;
    if (*csv_text(csv, row, TASK))
        recording->task = g_strdup(csv_text(csv, row, TASK));
    recording->columns = csv_other_cells_new(csv, row);
    found_add(found, recording, 1);
    return true;
}

static bool is_whole(const CsvFile *csv, int row) {
    return !*csv_text(csv, row, START) && !*csv_text(csv, row, END);
}

/* Rows of one name that differ only in their file, each a whole video, follow one another. */
static bool add_chapter(const char *list, const CsvFile *csv, int row, int earlier,
                        Recording *recording) {
    g_autofree char *path = resolve_new(list, csv_text(csv, row, PATH));
    g_autoptr(json_t) own = csv_other_cells_new(csv, row);
    if (!is_whole(csv, row) || !is_whole(csv, earlier) || found_kind(path) != RECORDING_VIDEO ||
        recording->kind != RECORDING_VIDEO || g_str_equal(path, recording->path) ||
        (own && !json_equal(own, recording->columns)))
        return false;
    chapters_add(&recording->chapters, recording->path, path);
    return true;
}

bool list_read(const char *path, Finding *finding, GError **error) {
    GArray *found = finding->found;
    g_autoptr(CsvFile) csv =
        csv_file_read_as(path, columns, (TextOptions){finding->text.encoding}, error);
    if (!csv)
        return false;
    g_autoptr(GHashTable) rows = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) recordings = g_hash_table_new(g_str_hash, g_str_equal);
    for (int row = 0; row < csv_rows(csv); row++) {
        char *name = (char *)csv_text(csv, row, NAME);
        Recording *recording = g_hash_table_lookup(recordings, name);
        int earlier = GPOINTER_TO_INT(g_hash_table_lookup(rows, name));
        if (recording && !add_chapter(path, csv, row, earlier, recording))
            return fail(error, ERROR_INPUT,
                        "%s:%d: '%s' is on line %d too; give each recording its own name, or each "
                        "of its chapters a whole video file",
                        path, csv_line(csv, row), name, csv_line(csv, earlier));
        if (recording) {
            job_note(finding->job, "Taking %s as a further chapter of '%s'.",
                     csv_text(csv, row, PATH), name);
            continue;
        }
        if (!read_row(path, csv, row, found, error))
            return false;
        g_hash_table_insert(rows, name, GINT_TO_POINTER(row));
        g_hash_table_insert(recordings, name, found_at(found, found->len - 1)->recording);
    }
    return csv_rows(csv) > 0 ||
           fail(error, ERROR_INPUT, "%s lists no recordings; add a row for each", path);
}
