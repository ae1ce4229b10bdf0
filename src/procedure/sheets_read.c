/* Reading the sheets. One that is not as it was saved is compared with the version that the user
 * started from, which may be older than the last update, and only their changes are applied. */
#include "procedure/stored.h"

#include "base/files.h"
#include "formats/recording_names.h"
#include "procedure/names.h"
#include "procedure/rows.h"
#include "procedure/saying.h"

typedef struct {
    WordKind kind;
    char *path;
    char *pending; /* NULL unless an update was interrupted */
    SheetEdits edits;
} Reading;

static void reading_clear(Reading *reading) {
    g_free(reading->path);
    g_free(reading->pending);
    segments_free(reading->edits.found);
    segments_free(reading->edits.base);
    segments_free(reading->edits.said);
}

/* Rows of an unknown recording are an error, unless `excused` has them too. */
static bool know_recordings(const Procedure *procedure, const Reading *reading, Segments *rows,
                            GHashTable *excused, GError **error) {
    if (reading->kind == WORD_OUTLINE || procedure->recordings->len == 0)
        return true;
    g_autoptr(NameIndex) known = name_index_new();
    for (int i = 0; i < (int)procedure->recordings->len; i++)
        name_index_add(known, recordings_at(procedure->recordings, i)->name);
    g_autoptr(Segments) unknown = segments_new();
    if (!segments_adopt_names(rows, known, unknown, error))
        return false;
    for (const Segment *row = unknown->rows; row && row < unknown->rows + unknown->count; row++) {
        if (excused && rows_find(excused, row))
            continue;
        g_autofree char *suggestion = name_index_suggestion_new(known, row->recording);
        return fail(error, ERROR_INPUT,
                    "%s:%d: '%s' is not among the recordings%s; correct the name, or add the "
                    "recording",
                    reading->path, row->line, row->recording, suggestion);
    }
    return true;
}

Segments *sheet_version_read(const Procedure *procedure, const char *name, WordKind kind) {
    g_autofree char *path = history_path_new(procedure, name);
    return path ? sheet_read(path, kind, NULL, NULL) : NULL;
}

/* What shows which version a sheet comes from are the rows that the user would not write: guesses,
 * rows with a name that has gone, and rows that overlap, which an update would have cut. While an
 * update is pending, every row does. */
static int likeness(GHashTable *found, const Segments *version, const json_t *names, bool pending) {
    int score = 0;
    const Segment *last = NULL;
    for (int i = 0; i < version->count; i++) {
        const Segment *row = &version->rows[i], *same = rows_find(found, row);
        if (!same)
            continue;
        if (segment_is_guess(row) && segment_is_guess(same))
            score += 1 + (fabs(row->confidence - same->confidence) < 1e-4);
        else
            score += pending || !(segment_is_background(row) || json_object_get(names, row->step));
        score +=
            last && last->recording == row->recording && rows_overlap(last, row) > LEAST_OVERLAP;
        last = row;
    }
    return score;
}

/* Sets edits.base, and returns the ids that its names stood for. */
static const json_t *choose_base(Procedure *procedure, Reading *reading, Job *job, GError **error) {
    const Segments *written = *procedure_sheet(procedure, reading->kind);
    const json_t *versions = procedure->stored->sheets[reading->kind].versions;
    const json_t *names = stored_written(procedure, "steps"), *ids = names;
    g_autoptr(GHashTable) found = rows_by_key_new(reading->edits.found);
    bool pending = reading->pending != NULL;
    /* A tie goes to the version that was last on disk. */
    int most = likeness(found, written, names, pending) - pending;
    for (size_t i = 0; i < json_array_size(versions); i++) {
        const json_t *version = json_array_get(versions, i);
        g_autoptr(Segments) rows =
            sheet_version_read(procedure, json_get_text(version, "file"), reading->kind);
        int score = rows ? likeness(found, rows, names, pending) : -1;
        if (score <= most)
            continue;
        most = score;
        ids = json_object_get(version, "steps");
        segments_free(reading->edits.base);
        reading->edits.base = g_steal_pointer(&rows);
    }
    if (reading->edits.base)
        job_note(job, "%s is older than the last update; only your changes in it are taken.",
                 reading->path);
    if (!reading->edits.base) {
        reading->edits.base = segments_new();
        if (most >= 0 && !rows_append_all(reading->edits.base, written, error))
            return NULL;
    }
    return ids ? ids : json_null();
}

static bool take_edits(Procedure *procedure, Reading *reading, const char *name, Job *job,
                       GError **error) {
    SheetEdits *edits = &reading->edits;
    const json_t *ids = choose_base(procedure, reading, job, error);
    if (!ids)
        return false;
    g_autoptr(GHashTable) excused = rows_by_key_new(edits->base);
    if (!know_recordings(procedure, reading, edits->found, excused, error) ||
        !know_recordings(procedure, reading, edits->base, excused, error))
        return false;
    names_follow(procedure, edits->found, ids, job);
    names_follow(procedure, edits->base, ids, &(Job){0});
    names_follow(procedure, *procedure_sheet(procedure, reading->kind),
                 stored_written(procedure, "steps"), job);
    sheet_remember(procedure, reading->kind, name, ids);
    return sheet_edits_apply(procedure, reading->kind, edits, job, error);
}

static void set_rows(Procedure *procedure, WordKind kind, Segments *rows) {
    segments_free(*procedure_sheet(procedure, kind));
    *procedure_sheet(procedure, kind) = rows;
}

/* Without a history, as in format 1, digests still tell which recordings were corrected. */
static bool take_whole(Procedure *procedure, Reading *reading, const char *path, const char *name,
                       Job *job, GError **error) {
    Sheet *sheet = &procedure->stored->sheets[reading->kind];
    g_autoptr(Segments) rows = sheet_read(path, reading->kind, sheet->headings, error);
    if (!rows || !know_recordings(procedure, reading, rows, NULL, error))
        return false;
    bool edited = path != reading->pending &&
                  g_strcmp0(name, stored_file(procedure, WORD_NAMES[reading->kind])) != 0;
    for (SegmentRun run = {0};
         edited && reading->kind == WORD_SEGMENTS && segments_next_run(rows, &run);) {
        if (written_has_rows(procedure, run))
            continue;
        for (int i = 0; i < run.count; i++) {
            rows->rows[run.rows - rows->rows + i].confidence = NAN;
            if (i > 0)
                sheet_note_overlap(&run.rows[i - 1], &run.rows[i], job);
        }
    }
    const json_t *ids = stored_written(procedure, "steps");
    names_follow(procedure, rows, ids, job);
    if (path != reading->pending)
        sheet_remember(procedure, reading->kind, name, ids);
    set_rows(procedure, reading->kind, g_steal_pointer(&rows));
    return true;
}

/* Format 1 did not say what an update had found, so there the time tells of an edit. */
static bool pending_holds(const Procedure *procedure, const Reading *reading, const char *name) {
    const json_t *versions = procedure->stored->sheets[reading->kind].versions;
    if (!name || g_strcmp0(name, json_get_text(json_array_get(versions, 0), "file")) == 0)
        return true;
    g_autofree char *manifest = procedure_path_new(procedure, MANIFEST_FILE);
    return stored_in_format_1(procedure) &&
           file_changed_at(reading->path) <= file_changed_at(manifest);
}

static bool read_sheet(Procedure *procedure, Reading *reading, Job *job, GError **error) {
    WordKind kind = reading->kind;
    Sheet *sheet = &procedure->stored->sheets[kind];
    const char *written = stored_file(procedure, WORD_NAMES[kind]);
    g_autofree char *name = sheet_part_name_new(procedure, kind);
    if (reading->pending && pending_holds(procedure, reading, name))
        return take_whole(procedure, reading, reading->pending, name, job, error);
    g_autofree char *copy = NULL;
    if (g_strcmp0(name, written) != 0 && !stored_in_format_1(procedure))
        copy = reading->pending ? g_strdup(reading->pending) : history_path_new(procedure, written);
    bool absent = kind != WORD_SEGMENTS && !g_file_test(reading->path, G_FILE_TEST_EXISTS);
    if (absent && !copy)
        return true;
    if (written && !copy)
        return take_whole(procedure, reading, reading->path, name, job, error);

    g_autoptr(GError) cause = NULL;
    reading->edits.found =
        absent ? segments_new() : sheet_read(reading->path, kind, sheet->headings, &cause);
    if (cause && !written) {
        job_warn(job, "%s; until then it is not read as the procedure's %s", cause->message,
                 WORD_NAMES[kind]);
        return sheet->foreign = true;
    }
    Segments *rows = !reading->edits.found ? NULL
                     : copy                ? sheet_read(copy, kind, NULL, &cause)
                                           : segments_new();
    if (!rows) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    set_rows(procedure, kind, rows);
    return take_edits(procedure, reading, name, job, error);
}

static bool find_pending(const Procedure *procedure, Reading *reading, GError **error) {
    const char *kind = WORD_NAMES[reading->kind];
    if (!procedure->stored->manifest ||
        (reading->kind != WORD_SEGMENTS && !stored_file(procedure, kind)))
        return true;
    g_autofree char *path = part_path_new(
        procedure, json_object_get(procedure->stored->manifest, "files"), kind, error);
    if (path && g_file_test(path, G_FILE_TEST_EXISTS))
        reading->pending = g_strdup(path);
    return path != NULL;
}

static int compare_ages(const void *left, const void *right) {
    const Reading *a = left, *b = right;
    double difference = file_changed_at(a->path) - file_changed_at(b->path);
    return difference != 0 ? (difference > 0) - (difference < 0) : (int)b->kind - (int)a->kind;
}

/* A guess that the user left standing does not outrank their mark. */
static bool repeat_marks(Procedure *procedure, Job *job, GError **error) {
    g_autoptr(Segments) marks = rows_select_new(procedure->marks, false, error);
    return marks && procedure_say(procedure, WORD_MARKS, marks, job, error);
}

bool procedure_read_sheets(Procedure *procedure, Job *job, GError **error) {
    Reading readings[WORD_KINDS] = {0};
    bool done = true;
    for (WordKind kind = 0; kind < WORD_KINDS; kind++) {
        readings[kind] = (Reading){kind, sheet_path_new(procedure, kind)};
        if (done && (kind != WORD_SEGMENTS || procedure->stored->manifest))
            done = find_pending(procedure, &readings[kind], error) &&
                   read_sheet(procedure, &readings[kind], job, error) &&
                   names_admit(procedure, *procedure_sheet(procedure, kind), job, error);
    }
    bool corrected = readings[WORD_SEGMENTS].edits.said != NULL;
    qsort(readings, WORD_KINDS, sizeof *readings, compare_ages);
    for (Reading *each = readings; each < readings + WORD_KINDS; each++) {
        done = done && (!each->edits.said ||
                        procedure_say(procedure, each->kind, each->edits.said, job, error));
        reading_clear(each);
    }
    return done && (!corrected || repeat_marks(procedure, job, error));
}
