#include "procedure/heard.h"

#include "base/files.h"
#include "formats/text.h"
#include "procedure/names.h"
#include "procedure/rows.h"
#include "procedure/saying.h"
#include "procedure/stored.h"

/* Of the files that are remembered, the first few stay, and the oldest of the rest make room. */
enum { MOST_FILES = 64, FIRST_FILES = 16 };

typedef enum { ROWS_AS_WRITTEN, ROWS_CORRECTED, ROWS_NOT_OURS } RowsOrigin;

/* The versions of segments.csv that a procedure knows of, the saved one first. */
static void add_versions(GPtrArray *all, const Procedure *procedure) {
    const json_t *found = procedure ? procedure->stored->sheets[WORD_SEGMENTS].versions : NULL;
    for (size_t i = 0; procedure && i <= json_array_size(found); i++) {
        const char *name = i == 0 ? stored_file(procedure, "segments")
                                  : json_get_text(json_array_get(found, i - 1), "file");
        Segments *rows = sheet_version_read(procedure, name, WORD_SEGMENTS);
        if (rows)
            g_ptr_array_add(all, rows);
    }
}

static bool same_rows(SegmentRun a, SegmentRun b) {
    for (int i = 0; i < a.count && a.count == b.count; i++)
        if (fabs(a.rows[i].start - b.rows[i].start) > 2 * LEAST_OVERLAP ||
            fabs(a.rows[i].end - b.rows[i].end) > 2 * LEAST_OVERLAP ||
            !g_str_equal(a.rows[i].step, b.rows[i].step))
            return false;
    return a.count == b.count;
}

static bool has_guess(SegmentRun run) {
    for (int i = 0; i < run.count; i++)
        if (segment_is_guess(&run.rows[i]))
            return true;
    return false;
}

static RowsOrigin origin_in(const Procedure *procedure, SegmentRun run) {
    if (!procedure || !json_object_get(stored_written(procedure, "segments"), run.rows->recording))
        return ROWS_NOT_OURS;
    return written_has_rows(procedure, run) ? ROWS_AS_WRITTEN : ROWS_CORRECTED;
}

/* The same rows as they were saved, with their confidences; or none. */
static SegmentRun saved_alike(const Procedure *procedure, GPtrArray *versions, SegmentRun run) {
    for (guint i = 0; i < versions->len; i++) {
        SegmentRun saved = segments_of(versions->pdata[i], run.rows->recording);
        if (same_rows(saved, run))
            return saved;
    }
    SegmentRun present = segments_of(procedure->segments, run.rows->recording);
    return same_rows(present, run) ? present : (SegmentRun){0};
}

static bool is_guess(const Segment *row, const void *data G_GNUC_UNUSED) {
    return segment_is_guess(row);
}

/* A row without a confidence is the user's word, and so are all rows of a recording that differs
 * from what we wrote. The file may be a corrected copy from another procedure, beside it. */
static void drop_guesses(const Procedure *procedure, const char *path, Words *words,
                         int *least_steps, Job *job) {
    Segments *given = words->rows[WORD_SEGMENTS];
    if (words->confidence == CONFIDENCE_COPIED &&
        !has_guess((SegmentRun){given->rows, given->count}))
        return;
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(Procedure) beside = procedure_open(folder, PROCEDURE_READ, NULL);
    g_autoptr(GPtrArray) versions = g_ptr_array_new_with_free_func((GDestroyNotify)segments_free);
    add_versions(versions, procedure);
    add_versions(versions, beside);
    int unverified = 0, steps = rows_count_steps(given);
    for (SegmentRun run = {0}; segments_next_run(given, &run);) {
        Segment *rows = given->rows + (run.rows - given->rows);
        SegmentRun saved = saved_alike(procedure, versions, run);
        RowsOrigin origin = MIN(origin_in(procedure, run), origin_in(beside, run));
        bool lost = words->confidence != CONFIDENCE_COPIED && !has_guess(run);
        for (int i = 0; lost && i < saved.count; i++)
            rows[i].confidence = saved.rows[i].confidence;
        if (words->confidence != CONFIDENCE_COPIED || origin == ROWS_AS_WRITTEN || has_guess(saved))
            continue;
        unverified += origin == ROWS_NOT_OURS && has_guess(run);
        for (int i = 0; i < run.count; i++)
            rows[i].confidence = NAN;
    }
    if (unverified)
        job_warn(job,
                 "%s: %d recordings have rows with a confidence, and no procedure here shows which "
                 "you corrected, so all count as your word; remove the rows that should not",
                 path, unverified);
    if (rows_remove(given, is_guess, NULL) == 0)
        return;
    if (given->count > 0)
        *least_steps = MAX(*least_steps, steps);
    else
        job_warn(job, "%s holds no label or correction of yours among its segments", path);
}

/* A segment or a mark counts alone, and a transcript or an outline whole. */
static char *digest_of_new(WordKind kind, SegmentRun run) {
    g_autoptr(GString) text = g_string_new(WORD_NAMES[kind]);
    for (int i = 0; i < run.count; i++) {
        g_autofree char *key = row_key_new(&run.rows[i]);
        g_string_append_printf(text, "\n%s %s", key, run.rows[i].notes ? run.rows[i].notes : "");
    }
    return digest_new(text->str, text->len);
}

static bool next_unit(const Segments *rows, WordKind kind, SegmentRun *unit) {
    if (kind >= WORD_TRANSCRIPTS)
        return segments_next_run(rows, unit);
    int next = unit->rows ? (int)(unit->rows - rows->rows) + 1 : 0;
    *unit = (SegmentRun){next < rows->count ? rows->rows + next : NULL, 1};
    return next < rows->count;
}

/* An outline that came with labels is none of their file's. */
static WordKind kinds_end(const Words *words, bool labels) {
    return labels || words->rows[WORD_OUTLINE]->count == 0 ? WORD_OUTLINE : WORD_KINDS;
}

static char *digests_new(const Words *words, WordKind end) {
    GString *text = g_string_new("");
    for (WordKind kind = 0; kind < end; kind++) {
        for (SegmentRun unit = {0}; next_unit(words->rows[kind], kind, &unit);) {
            g_autofree char *digest = digest_of_new(kind, unit);
            g_string_append_printf(text, "%s\n", digest);
        }
    }
    return g_string_free(text, false);
}

static int find_source(const json_t *sources, const char *member, const char *value, size_t first) {
    for (size_t i = json_array_size(sources); i-- > first;)
        if (g_strcmp0(json_get_text(json_array_get(sources, i), member), value) == 0)
            return (int)i;
    return -1;
}

static char *source_rows_new(const Procedure *procedure, const json_t *source) {
    const char *name = json_get_text(source, "rows");
    const char *unsaved = name ? json_get_text(procedure->stored->unsaved, name) : NULL;
    g_autofree char *path = unsaved ? NULL : history_path_new(procedure, name);
    return path ? file_read_text(path, NULL) : g_strdup(unsaved);
}

static GHashTable *lines_new(char *text) {
    GHashTable *lines = g_hash_table_new(g_str_hash, g_str_equal);
    for (char *line = NULL; text && (line = next_line(&text));)
        g_hash_table_add(lines, line);
    return lines;
}

static bool is_emptied(const Segment *row, const void *data G_GNUC_UNUSED) {
    return !row->step;
}

/* Returns how many of those rows no longer hold. */
static int drop_repeated(Procedure *procedure, Segments *rows, WordKind kind, GHashTable *before,
                         bool all) {
    g_autoptr(Segments) repeated = segments_new();
    for (SegmentRun unit = {0}; next_unit(rows, kind, &unit);) {
        g_autofree char *digest = digest_of_new(kind, unit);
        if ((!all && !g_hash_table_contains(before, digest)) || !rows_append(repeated, unit, NULL))
            continue;
        for (int i = 0; i < unit.count; i++)
            rows->rows[unit.rows - rows->rows + i].step = NULL;
    }
    rows_remove(rows, is_emptied, NULL);
    names_follow(procedure, repeated, NULL, &(Job){0});
    g_autoptr(GHashTable) present = rows_by_key_new(*procedure_sheet(procedure, kind));
    int changed = 0;
    for (int i = 0; i < repeated->count; i++)
        changed += !rows_find(present, &repeated->rows[i]);
    return changed;
}

typedef struct {
    GHashTable *before, *now; /* digests */
    GHashTable *fresh;        /* the new rows, by recording */
    WordKind kind;
} Revision;

/* A segment that the file had, and in whose place it now has another. */
static bool is_revised(const Segment *row, const void *data) {
    const Revision *revision = data;
    SegmentRun fresh = segments_indexed(revision->fresh, row->recording);
    bool overlaps = false;
    for (int i = 0; i < fresh.count && !segment_is_guess(row) && !row->notes; i++)
        overlaps |= rows_overlap(row, &fresh.rows[i]) > LEAST_OVERLAP;
    g_autofree char *digest = overlaps ? digest_of_new(WORD_SEGMENTS, (SegmentRun){row, 1}) : NULL;
    return digest && g_hash_table_contains(revision->before, digest) &&
           !g_hash_table_contains(revision->now, digest);
}

static void remember(Procedure *procedure, const char *file, const char *digest, const char *rows) {
    json_t *sources = procedure->stored->labels;
    g_autofree char *name = part_name_new("labels", "txt", rows, strlen(rows));
    int earlier = find_source(sources, "file", file, 0);
    if (earlier >= 0 || json_array_size(sources) >= MOST_FILES)
        json_array_remove(sources, earlier >= 0 ? earlier : FIRST_FILES);
    json_array_append_new(sources,
                          json_pack("{ss ss ss}", "file", file, "digest", digest, "rows", name));
    json_object_set_new(procedure->stored->unsaved, name, json_string(rows));
}

bool heard_sift(Procedure *procedure, const char *path, bool from_start, Words *words,
                int *least_steps, Job *job, GError **error G_GNUC_UNUSED) {
    const json_t *sources = procedure->stored->labels;
    bool labels = words->rows[WORD_SEGMENTS]->count || words->rows[WORD_MARKS]->count ||
                  words->rows[WORD_TRANSCRIPTS]->count;
    WordKind end = kinds_end(words, labels);
    g_autofree char *whole = digests_new(words, end), *digest = digest_new(whole, strlen(whole));
    g_autofree char *relative = path_relative_new(path, procedure->folder);
    g_autofree char *file = g_utf8_make_valid(relative, -1);
    int index = find_source(sources, "file", file, 0);
    if (index < 0)
        index = find_source(sources, "digest", digest,
                            from_start ? 0 : MAX(json_array_size(sources), 1) - 1);
    const json_t *source = index < 0 ? NULL : json_array_get(sources, index);
    bool unchanged = g_strcmp0(json_get_text(source, "digest"), digest) == 0;
    g_autofree char *earlier = source_rows_new(procedure, source);

    drop_guesses(procedure, path, words, least_steps, job);
    g_autofree char *rows = digests_new(words, end);
    remember(procedure, file, digest, rows);
    g_autoptr(GHashTable) before = lines_new(earlier), now = lines_new(rows);
    int changed = 0;
    for (WordKind kind = 0; kind < end; kind++)
        changed += drop_repeated(procedure, words->rows[kind], kind, before, unchanged);
    if (changed)
        job_note(job,
                 "%s was given before, and %d of its rows have been changed or withdrawn since; "
                 "the later word holds.",
                 path, changed);
    g_autoptr(GHashTable) fresh = segments_index_new(words->rows[WORD_SEGMENTS]);
    int revised = rows_remove(procedure->segments, is_revised, &(Revision){before, now, fresh});
    if (revised)
        job_note(job, "The changed rows of %s displace %d that it had before.", path, revised);
    return true;
}
