#include "procedure/heard.h"

#include "base/files.h"
#include "formats/text.h"
#include "procedure/names.h"
#include "procedure/returned.h"
#include "procedure/rows.h"
#include "procedure/saying.h"
#include "procedure/stored.h"

/* Of the files that are remembered, the first few stay, and the oldest of the rest make room. */
enum { MOST_FILES = 64, FIRST_FILES = 16 };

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

static char *digests_new(const Words *words) {
    GString *text = g_string_new("");
    for (WordKind kind = 0; kind < WORD_KINDS; kind++) {
        for (SegmentRun unit = {0}; next_unit(words->rows[kind], kind, &unit);) {
            g_autofree char *digest = digest_of_new(kind, unit);
            g_string_append_printf(text, "%s\n", digest);
        }
    }
    return g_string_free(text, false);
}

/* The last labels that were given, or the last outline. */
static size_t last_source(const json_t *sources, bool outline) {
    for (size_t i = json_array_size(sources); i-- > 0;)
        if (json_is_true(json_object_get(json_array_get(sources, i), "outline")) == outline)
            return i;
    return 0;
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
    rows_remove_emptied(rows);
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

/* Format 1 kept no account of files. Where the user has corrected a recording since it was saved,
 * rows that are those saved, or are older than the correction, were given before. */
static int drop_outdated(const Procedure *procedure, const char *path, Segments *given) {
    g_autofree char *sheet = sheet_path_new(procedure, WORD_SEGMENTS);
    bool older = file_changed_at(path) < file_changed_at(sheet);
    for (SegmentRun run = {0}; segments_next_run(given, &run);) {
        SegmentRun own = segments_of(procedure->segments, run.rows->recording);
        bool corrected = own.count && !written_has_rows(procedure, own) && !rows_same(own, run);
        bool outdated = corrected && (older || written_has_rows(procedure, run));
        for (int i = 0; outdated && i < run.count; i++)
            given->rows[run.rows - given->rows + i].step = NULL;
    }
    return rows_remove_emptied(given);
}

static void remember(Procedure *procedure, const char *file, bool outline, const char *digest,
                     const char *rows) {
    json_t *sources = procedure->stored->labels;
    g_autofree char *name = part_name_new("labels", "txt", rows, strlen(rows));
    int earlier = find_source(sources, "file", file, 0);
    if (earlier >= 0 || json_array_size(sources) >= MOST_FILES)
        json_array_remove(sources, earlier >= 0 ? earlier : FIRST_FILES);
    json_array_append_new(sources, json_pack("{ss sb ss ss}", "file", file, "outline", outline,
                                             "digest", digest, "rows", name));
    json_object_set_new(procedure->stored->unsaved, name, json_string(rows));
}

void heard_sift(Procedure *procedure, const char *path, bool from_start, Words *words,
                int *least_steps, Job *job) {
    const json_t *sources = procedure->stored->labels;
    bool outline = words->rows[WORD_OUTLINE]->count > 0;
    g_autofree char *whole = digests_new(words), *digest = digest_new(whole, strlen(whole));
    g_autofree char *relative = path_relative_new(path, procedure->folder);
    g_autofree char *file = g_utf8_make_valid(relative, -1);
    int index = find_source(sources, "file", file, 0);
    if (index < 0)
        index =
            find_source(sources, "digest", digest, from_start ? 0 : last_source(sources, outline));
    const json_t *source = index < 0 ? NULL : json_array_get(sources, index);
    bool unchanged = g_strcmp0(json_get_text(source, "digest"), digest) == 0;
    g_autofree char *earlier = source_rows_new(procedure, source);

    returned_sift(procedure, path, words, least_steps, job);
    g_autofree char *rows = digests_new(words);
    remember(procedure, file, outline, digest, rows);
    g_autoptr(GHashTable) before = lines_new(earlier), now = lines_new(rows);
    int changed = stored_in_format_1(procedure)
                      ? drop_outdated(procedure, path, words->rows[WORD_SEGMENTS])
                      : 0;
    for (WordKind kind = 0; kind < WORD_KINDS; kind++)
        changed += drop_repeated(procedure, words->rows[kind], kind, before, unchanged);
    if (changed)
        job_note(job,
                 "%s was given before, and %d of its rows have been changed or withdrawn since; "
                 "the later word holds. To have them back, put them into the CSV files of %s.",
                 path, changed, procedure->folder);
    g_autoptr(GHashTable) fresh = segments_index_new(words->rows[WORD_SEGMENTS]);
    int revised = rows_remove(procedure->segments, is_revised, &(Revision){before, now, fresh});
    if (revised)
        job_note(job, "The changed rows of %s displace %d that it had before.", path, revised);
}
