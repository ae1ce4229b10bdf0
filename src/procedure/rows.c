#include "procedure/rows.h"

#include "formats/words.h"

#include <string.h>

char *row_key_new(const Segment *row) {
    return g_strdup_printf("%lld %lld %zu %s %s", llround(row->start * 1000),
                           llround(row->end * 1000), strlen(row->recording), row->recording,
                           row->step);
}

GHashTable *rows_by_key_new(const Segments *rows) {
    GHashTable *by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int i = 0; i < rows->count; i++)
        g_hash_table_insert(by_key, row_key_new(&rows->rows[i]), &rows->rows[i]);
    return by_key;
}

const Segment *rows_find(GHashTable *by_key, const Segment *row) {
    g_autofree char *key = row_key_new(row);
    return g_hash_table_lookup(by_key, key);
}

bool rows_append(Segments *rows, SegmentRun run, GError **error) {
    for (int i = 0; i < run.count; i++)
        if (!segments_add(rows, run.rows[i], error))
            return false;
    return true;
}

Segments *rows_select_new(const Segments *rows, bool guesses, GError **error) {
    g_autoptr(Segments) selected = segments_new();
    for (int i = 0; i < rows->count; i++)
        if (segment_is_guess(&rows->rows[i]) == guesses &&
            !segments_add(selected, rows->rows[i], error))
            return NULL;
    return g_steal_pointer(&selected);
}

int rows_remove(Segments *rows, RowTest goes, const void *data) {
    int before = rows->count;
    rows->count = 0;
    for (int i = 0; i < before; i++)
        if (!goes(&rows->rows[i], data))
            rows->rows[rows->count++] = rows->rows[i];
    return before - rows->count;
}

static bool is_emptied(const Segment *row, const void *data G_GNUC_UNUSED) {
    return !row->step;
}

int rows_remove_emptied(Segments *rows) {
    return rows_remove(rows, is_emptied, NULL);
}

bool rows_same(SegmentRun a, SegmentRun b) {
    for (int i = 0; i < a.count && a.count == b.count; i++)
        if (fabs(a.rows[i].start - b.rows[i].start) > 2 * LEAST_OVERLAP ||
            fabs(a.rows[i].end - b.rows[i].end) > 2 * LEAST_OVERLAP ||
            !g_str_equal(a.rows[i].step, b.rows[i].step))
            return false;
    return a.count == b.count;
}

bool row_is_overlapped(const Segment *row, SegmentRun over) {
    for (int i = 0; i < over.count && over.rows[i].start < row->end; i++)
        if (rows_overlap(row, &over.rows[i]) > LEAST_OVERLAP)
            return true;
    return false;
}

static bool add_parts_outside(Segments *rows, Segment row, SegmentRun over, double least,
                              GError **error) {
    row.notes = NULL;
    least = segment_is_guess(&row) ? fmax(least, LEAST_OVERLAP) : LEAST_OVERLAP;
    for (int i = 0; i <= over.count && row.start < row.end; i++) {
        Segment part = row;
        part.end = i < over.count ? fmin(row.end, over.rows[i].start) : row.end;
        if (part.end - part.start >= least && !segments_add(rows, part, error))
            return false;
        if (i < over.count)
            row.start = fmax(row.start, over.rows[i].end);
    }
    return true;
}

bool rows_cut(Segments **rows, const Segments *over, bool fill, double least, GError **error) {
    g_autoptr(Segments) result = segments_new(), gone = segments_new();
    g_autoptr(GHashTable) index = segments_index_new(over);
    bool done = true;
    for (SegmentRun run = {0}; done && segments_next_run(*rows, &run);) {
        SegmentRun cutting = segments_indexed(index, run.rows->recording);
        g_hash_table_remove(index, run.rows->recording);
        done = !fill || rows_append(result, cutting, error);
        for (const Segment *row = run.rows; done && row < run.rows + run.count; row++)
            done = row_is_overlapped(row, cutting)
                       ? segments_add(gone, *row, error) &&
                             add_parts_outside(result, *row, cutting, least, error)
                       : segments_add(result, *row, error);
    }
    for (SegmentRun run = {0}; done && fill && segments_next_run(over, &run);)
        done = rows_append(result, segments_indexed(index, run.rows->recording), error);
    segments_sort(result);
    if (!done || !rows_carry_notes(result, gone, error))
        return false;
    segments_free(*rows);
    *rows = g_steal_pointer(&result);
    return true;
}

bool rows_lay_over(Segments **guesses, const Segments *said, const GPtrArray *recordings,
                   GError **error) {
    if (said->count == 0 || recordings->len == 0)
        return true;
    double sample = 1 / recordings_at(recordings, 0)->rate - 2 * LEAST_OVERLAP;
    if (!rows_cut(guesses, said, true, sample, error))
        return false;
    g_autoptr(GHashTable) index = segments_index_new(*guesses);
    g_autoptr(Segments) ordered = segments_new();
    for (int i = 0; i < (int)recordings->len; i++)
        if (!rows_append(ordered, segments_indexed(index, recordings_at(recordings, i)->name),
                         error))
            return false;
    segments_free(*guesses);
    *guesses = g_steal_pointer(&ordered);
    return true;
}

/* The row that shares the most time with it, and one of the same step before any other. */
static const Segment *successor_of(const Segment *gone, SegmentRun run) {
    const Segment *best = NULL;
    double most = LEAST_OVERLAP;
    for (const Segment *row = run.rows; row < run.rows + run.count; row++) {
        double shared = rows_overlap(row, gone);
        if (shared > LEAST_OVERLAP && g_str_equal(row->step, gone->step))
            shared += gone->end - gone->start;
        best = shared > most ? row : best;
        most = fmax(most, shared);
    }
    return best;
}

bool rows_carry_notes(Segments *rows, const Segments *gone, GError **error) {
    g_autoptr(GHashTable) index = segments_index_new(rows);
    g_autoptr(Segments) holders = segments_new();
    for (int i = 0; i < gone->count; i++) {
        Segment row = gone->rows[i];
        if (!row.notes)
            continue;
        SegmentRun run = segments_indexed(index, row.recording);
        const Segment *successor = run.count ? successor_of(&row, run) : NULL;
        row.step = BACKGROUND;
        row.confidence = 0;
        if (successor)
            row_add_notes(rows, &rows->rows[successor - rows->rows], row.notes);
        else if (!segments_add(holders, row, error))
            return false;
    }
    if (!rows_append_all(rows, holders, error))
        return false;
    segments_sort(rows);
    return true;
}

int rows_count_steps(const Segments *rows) {
    g_autoptr(GHashTable) steps = g_hash_table_new(NULL, NULL);
    for (int i = 0; i < rows->count; i++)
        if (!segment_is_background(&rows->rows[i]))
            g_hash_table_add(steps, (char *)rows->rows[i].step);
    return (int)g_hash_table_size(steps);
}
