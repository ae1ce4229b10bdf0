/* The difference between a sheet and the version that the user started from, applied to the rows
 * that were last saved. */
#include "procedure/stored.h"

#include "procedure/names.h"
#include "procedure/rows.h"
#include "procedure/saying.h"

typedef struct {
    SheetEdits *edits;
    GHashTable *found, *base; /* rows by key */
    GHashTable *corrected;    /* the recordings whose rows all become the user's word */
} Difference;

/* Emptying a guess's confidence accepts it, which is a change too. */
static const Segment *find_alike(GHashTable *by_key, const Segment *row) {
    const Segment *same = rows_find(by_key, row);
    return same && segment_is_guess(same) == segment_is_guess(row) ? same : NULL;
}

static bool is_removed(const Segment *row, const void *data) {
    const Difference *difference = data;
    const Segment *base = rows_find(difference->base, row);
    return base && !find_alike(difference->found, base);
}

static bool is_corrected(const Segment *row, const void *data) {
    const Difference *difference = data;
    return segment_is_guess(row) && g_hash_table_contains(difference->corrected, row->recording);
}

/* Withdrawing one's own row says nothing of the guesses around it. */
static void find_corrected(const Difference *difference) {
    const Segments *found = difference->edits->found, *base = difference->edits->base;
    for (int i = 0; i < found->count; i++)
        if (!rows_find(difference->base, &found->rows[i]))
            g_hash_table_add(difference->corrected, (char *)found->rows[i].recording);
    for (int i = 0; i < base->count; i++)
        if (segment_is_guess(&base->rows[i]) && !rows_find(difference->found, &base->rows[i]))
            g_hash_table_add(difference->corrected, (char *)base->rows[i].recording);
}

static bool have_met(const Segment *before, const Segment *after, SegmentRun base) {
    for (int i = 1; i < base.count; i++) {
        const Segment *a = &base.rows[i - 1], *b = &base.rows[i];
        if (a->end == b->start && g_str_equal(a->step, before->step) &&
            g_str_equal(b->step, after->step) && (a->end == before->end || a->end == after->start))
            return true;
    }
    return false;
}

void sheet_note_overlap(const Segment *a, const Segment *b, Job *job) {
    if (rows_overlap(a, b) > LEAST_OVERLAP)
        job_note(job,
                 SEGMENTS_FILE ":%d: in '%s', '%s' and '%s' overlap from %g s to %g s; the first "
                               "holds there.",
                 b->line, a->recording, a->step, b->step, b->start, fmin(a->end, b->end));
}

/* Where a changed row overlaps one that stayed, procedure_say tells of it. */
static void note_boundaries(const Difference *difference, Job *job) {
    g_autoptr(GHashTable) base = segments_index_new(difference->edits->base);
    for (SegmentRun run = {0}; segments_next_run(difference->edits->found, &run);) {
        for (int i = 1; i < run.count; i++) {
            const Segment *a = &run.rows[i - 1], *b = &run.rows[i];
            int changed = !rows_find(difference->base, a) + !rows_find(difference->base, b);
            if (changed == 2)
                sheet_note_overlap(a, b, job);
            if (changed && b->start - a->end > LEAST_OVERLAP &&
                have_met(a, b, segments_indexed(base, a->recording)))
                job_note(job,
                         SEGMENTS_FILE ":%d: in '%s', '%s' ends at %g s but '%s' starts at %g s, "
                                       "which leaves a gap; move both if they meet.",
                         b->line, a->recording, a->step, a->end, b->step, b->start);
        }
    }
}

/* The guesses that the user left in a recording that they corrected become their word, except
 * where they have said something since. */
static bool accept_rest(Procedure *procedure, const Difference *difference, GError **error) {
    const Segments *found = difference->edits->found;
    g_autoptr(Segments) rest = segments_new(), gone = segments_new();
    bool done = true;
    for (int i = 0; done && i < found->count; i++) {
        Segment row = found->rows[i];
        if (!is_corrected(&row, difference) || !find_alike(difference->base, &row))
            continue;
        row.confidence = NAN;
        row.notes = NULL;
        done = segments_add(rest, row, error);
    }
    Segments *rows = procedure->segments;
    for (int i = 0; done && i < rows->count; i++)
        done =
            !is_corrected(&rows->rows[i], difference) || segments_add(gone, rows->rows[i], error);
    g_autoptr(Segments) said = done ? rows_select_new(rows, false, error) : NULL;
    if (!said || !rows_cut(&rest, said, false, 0, error))
        return false;
    for (int i = 0; i < rows->count; i++)
        rows->rows[i].notes = is_corrected(&rows->rows[i], difference) ? NULL : rows->rows[i].notes;
    /* They are added before the guesses go, so that the recordings keep their order. */
    if (!rows_append_all(rows, rest, error))
        return false;
    segments_sort(rows);
    rows_remove(rows, is_corrected, difference);
    return rows_carry_notes(rows, gone, error);
}

/* Sets the notes that the user changed. Those of rows that have gone since go to `loose`. */
static bool take_notes(Segments *rows, const Difference *difference, Segments *loose,
                       GError **error) {
    g_autoptr(GHashTable) saved = rows_by_key_new(rows);
    const Segments *found = difference->edits->found;
    for (int i = 0; i < found->count; i++) {
        const Segment *row = &found->rows[i], *base = find_alike(difference->base, row);
        if (!base || g_strcmp0(base->notes, row->notes) == 0)
            continue;
        Segment *same = (Segment *)rows_find(saved, row);
        if (same)
            same->notes = row->notes ? segments_name(rows, row->notes) : NULL;
        else if (!segments_add(loose, *row, error))
            return false;
    }
    return true;
}

/* With a mark less, a segment may have none. */
static void revoke_every(Procedure *procedure, const SheetEdits *edits, Job *job) {
    g_autoptr(GHashTable) found = segments_index_new(edits->found);
    for (SegmentRun run = {0}; segments_next_run(edits->base, &run);) {
        const char *name = run.rows->recording;
        int left = segments_indexed(found, name).count;
        if (left < run.count && json_object_del(procedure->every, name) == 0 && left > 0)
            job_note(job,
                     "'%s' has fewer marks now, so it no longer counts as marked in every "
                     "segment; say so again with --marks every.",
                     name);
    }
}

static int count_guesses(const Segments *rows) {
    int count = 0;
    for (int i = 0; i < rows->count; i++)
        count += segment_is_guess(&rows->rows[i]);
    return count;
}

static bool apply_timed(Procedure *procedure, WordKind kind, const Difference *difference, Job *job,
                        GError **error) {
    SheetEdits *edits = difference->edits;
    Segments *rows = *procedure_sheet(procedure, kind);
    g_autoptr(Segments) loose = segments_new();
    if (!take_notes(rows, difference, loose, error))
        return false;
    int said = rows->count - count_guesses(rows);
    rows_remove(rows, is_removed, difference);
    int withdrawn = said - (rows->count - count_guesses(rows));
    if (kind == WORD_SEGMENTS)
        find_corrected(difference);
    for (int i = 0; i < edits->found->count; i++) {
        Segment row = edits->found->rows[i];
        if (find_alike(difference->base, &row))
            continue;
        row.confidence = is_corrected(&row, difference) ? NAN : row.confidence;
        if (!segments_add(segment_is_guess(&row) ? rows : edits->said, row, error))
            return false;
    }
    segments_sort(rows);
    if (withdrawn > edits->said->count)
        job_note(job, "%s.csv lacks %d of your rows, which are withdrawn.", WORD_NAMES[kind],
                 withdrawn - edits->said->count);
    if (kind == WORD_MARKS) {
        revoke_every(procedure, edits, job);
        return true;
    }
    note_boundaries(difference, job);
    return accept_rest(procedure, difference, error) && rows_carry_notes(rows, loose, error);
}

static bool same_list(SegmentRun a, SegmentRun b) {
    for (int i = 0; i < a.count && a.count == b.count; i++)
        if (!g_str_equal(a.rows[i].step, b.rows[i].step) ||
            g_strcmp0(a.rows[i].notes, b.rows[i].notes) != 0)
            return false;
    return a.count == b.count;
}

static bool is_withdrawn(const Segment *row, const void *data) {
    GHashTable *const *indexes = data;
    return g_hash_table_contains(indexes[0], row->recording) &&
           !g_hash_table_contains(indexes[1], row->recording);
}

/* Descriptions that the user left as they were must not displace those in procedure.json. */
static void take_descriptions(Procedure *procedure, const SheetEdits *edits) {
    for (int i = 0; i < edits->said->count; i++) {
        Segment *row = &edits->said->rows[i];
        int step = task_graph_find(procedure->graph, row->step);
        g_autofree char *now = row_note_new(row, OUTLINE_DESCRIPTION), *before = NULL;
        for (int j = 0; j < edits->base->count && !before; j++)
            if (g_str_equal(edits->base->rows[j].step, row->step))
                before = row_note_new(&edits->base->rows[j], OUTLINE_DESCRIPTION);
        if (g_strcmp0(now, before) == 0)
            row_set_note(edits->said, row, OUTLINE_DESCRIPTION, NULL);
        else if (!now && step >= 0)
            g_clear_pointer(&task_graph_step(procedure->graph, step)->notes.description, g_free);
    }
}

/* A list that differs at all is said anew, whole. */
static bool apply_lists(Procedure *procedure, WordKind kind, SheetEdits *edits, GError **error) {
    Segments *rows = *procedure_sheet(procedure, kind);
    g_autoptr(GHashTable) base = segments_index_new(edits->base);
    g_autoptr(GHashTable) found = segments_index_new(edits->found);
    for (SegmentRun run = {0}; segments_next_run(edits->found, &run);)
        if (!same_list(run, segments_indexed(base, run.rows->recording)) &&
            !rows_append(edits->said, run, error))
            return false;
    g_autoptr(GHashTable) said = segments_index_new(edits->said);
    for (int i = 0; i < rows->count; i++)
        if (g_hash_table_contains(said, rows->rows[i].recording))
            rows->rows[i].notes = NULL;
    rows_remove(rows, is_withdrawn, (GHashTable *[]){base, found});
    if (kind == WORD_OUTLINE)
        take_descriptions(procedure, edits);
    return true;
}

bool sheet_edits_apply(Procedure *procedure, WordKind kind, SheetEdits *edits, Job *job,
                       GError **error) {
    edits->said = segments_new();
    if (kind == WORD_TRANSCRIPTS || kind == WORD_OUTLINE)
        return apply_lists(procedure, kind, edits, error);
    g_autoptr(GHashTable) found = rows_by_key_new(edits->found);
    g_autoptr(GHashTable) base = rows_by_key_new(edits->base);
    g_autoptr(GHashTable) corrected = g_hash_table_new(g_str_hash, g_str_equal);
    return apply_timed(procedure, kind, &(Difference){edits, found, base, corrected}, job, error);
}
