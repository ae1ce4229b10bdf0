/* Lists name recordings, and may cut them from longer files or join them of streams. */
#include "features/found.h"

#include "base/limits.h"
#include "features/recipe.h"
#include "formats/csv.h"
#include "media/chapters.h"

#include <math.h>

enum { NAME, PATH, START, END, TASK, STREAM, OFFSET, RATE };

static const CsvColumn columns[] = {
    {"recording"},    {"file"},         {"start", true}, {"end", true}, {"task", true},
    {"stream", true}, {"offset", true}, {"rate", true},  {0},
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

static bool read_timing(const char *list, const CsvFile *csv, int row, Recording *file,
                        GError **error) {
    if (!csv_seconds(csv, row, START, &file->start, error) ||
        !csv_seconds(csv, row, END, &file->end, error) ||
        !csv_number(csv, row, OFFSET, &file->offset, error) ||
        !csv_number(csv, row, RATE, &file->listed_rate, error))
        return false;
    if (file->end <= file->start)
        return fail(error, ERROR_INPUT,
                    "%s:%d: the end (%g s) is not after the start (%g s); correct one of them",
                    list, csv_line(csv, row), file->end, file->start);
    if (!(fabs(file->offset) <= LIMIT_SECONDS))
        return fail(error, ERROR_LIMIT,
                    "%s:%d: the offset is past the limit of %d s; give the seconds from the "
                    "recording's start to the file's",
                    list, csv_line(csv, row), LIMIT_SECONDS);
    return !*csv_text(csv, row, RATE) ||
           (file->listed_rate >= RECIPE_LEAST_RATE && file->listed_rate <= RECIPE_MOST_RATE) ||
           fail(error, ERROR_INPUT, "%s:%d: the rate is %g; give rows a second, from %g to %g",
                list, csv_line(csv, row), file->listed_rate, RECIPE_LEAST_RATE, RECIPE_MOST_RATE);
}

static Recording *file_new(const char *list, const CsvFile *csv, int row, GError **error) {
    g_autofree char *path = resolve_new(list, csv_text(csv, row, PATH));
    g_autoptr(Recording) file = recording_new(csv_text(csv, row, NAME), path, found_kind(path));
    if (*csv_text(csv, row, STREAM))
        file->stream = g_strdup(csv_text(csv, row, STREAM));
    return read_timing(list, csv, row, file, error) ? g_steal_pointer(&file) : NULL;
}

static void describe(Recording *recording, const CsvFile *csv, int row) {
    if (!recording->task && *csv_text(csv, row, TASK))
        recording->task = g_strdup(csv_text(csv, row, TASK));
    if (!recording->columns)
        recording->columns = csv_other_cells_new(csv, row);
}

static bool read_row(const char *list, const CsvFile *csv, int row, GArray *found, GError **error) {
    Recording *file = file_new(list, csv, row, error), *recording = file;
    if (!file)
        return false;
    if (file->stream || file->offset) {
        recording = recording_new(file->name, file->path, file->kind);
        recording_add_part(recording, file);
    }
    describe(recording, csv, row);
    found_add(found, recording, 1);
    return true;
}

static bool is_all_of_a_video(const Recording *file) {
    return file->kind == RECORDING_VIDEO && file->start == 0 && isinf(file->end);
}

/* Without an offset, a row goes on where its stream's last one ends. */
static bool add_part(const char *list, const CsvFile *csv, int row, Recording *recording,
                     GError **error) {
    g_autoptr(Recording) part = file_new(list, csv, row, error);
    if (!part)
        return false;
    describe(recording, csv, row);
    Recording *last = NULL;
    for (int i = 0; i < (int)recording->parts->len; i++)
        if (g_strcmp0(recordings_at(recording->parts, i)->stream, part->stream) == 0)
            last = recordings_at(recording->parts, i);
    if (last && g_str_equal(last->path, part->path) && last->start == part->start)
        return fail(error, ERROR_INPUT, "%s:%d: '%s' has %s in that stream already; delete the row",
                    list, csv_line(csv, row), recording->name, part->path);
    if (last && !*csv_text(csv, row, OFFSET))
        part->offset = NAN;
    if (last && isnan(part->offset) && is_all_of_a_video(last) && is_all_of_a_video(part))
        chapters_add(&last->chapters, last->path, part->path);
    else
        recording_add_part(recording, g_steal_pointer(&part));
    return true;
}

static bool is_whole(const CsvFile *csv, int row) {
    return !*csv_text(csv, row, START) && !*csv_text(csv, row, END) && !*csv_text(csv, row, OFFSET);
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
        if (recording && *csv_text(csv, row, STREAM) && *csv_text(csv, earlier, STREAM)) {
            if (!add_part(path, csv, row, recording, error))
                return false;
            continue;
        }
        if (recording && !add_chapter(path, csv, row, earlier, recording))
            return fail(error, ERROR_INPUT,
                        "%s:%d: '%s' is on line %d too; give each recording its own name, each "
                        "of its chapters a whole video file, or each of its rows a stream",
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
